//! `include/dxtrim.h` says what the code does. With `BLESS=1` it is written again.

use std::path::Path;

#[test]
fn the_header_is_what_the_code_generates() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let (path, mut generated) = (root.join("include/dxtrim.h"), Vec::new());
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(root.join("src/lib.rs"))
        .generate()
        .unwrap()
        .write(&mut generated);
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(std::fs::read(path).unwrap() == generated, "the header is out of date");
}
