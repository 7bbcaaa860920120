//! Gives the shared library a name of its own, so that programs do not look for it where it was built.

fn main() {
    match std::env::var("CARGO_CFG_TARGET_OS").as_deref() {
        Ok("linux") => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libdxtrim_c.so"),
        Ok("macos") => println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libdxtrim_c.dylib"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
