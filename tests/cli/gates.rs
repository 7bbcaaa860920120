//! No run passes on shaders that it did not see.

use crate::sandbox::{DEAD, LFS_POINTER, Sandbox, trimmed};
use crate::support::{RT, input};

const COMMANDS: [&str; 5] = ["--check", "--dry-run", "--in-place", "--out-dir out", "size"];

#[test]
fn a_run_that_finds_no_shader_fails() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.put("sources/a.hlsl", b"float4 a;");
    sandbox.put("hidden/.build/rt.dxil", &input(RT));
    for command in COMMANDS {
        for inputs in ["empty", "sources", "hidden", "hidden/*", "empty sources", "sources --exports camrea"] {
            sandbox.refuses(&format!("{command} {inputs}"), "no shader found");
        }
        let report = sandbox.run(&format!("{command} sources --json"), 2).json();
        assert!(report["error"].as_str().unwrap().contains("no shader found"));
    }
    sandbox.refuses("empty --check -q", "no shader found");
}

#[test]
fn containers_without_dxil_are_shaders_in_which_no_name_matches() {
    let sandbox = Sandbox::new();
    // A header with no parts, and no digest.
    let container = [b"DXBC".as_slice(), &[0; 16], &[1, 0, 0, 0], &[32, 0, 0, 0], &[0; 4]].concat();
    sandbox.put("fxc/a.cso", &container);
    for command in COMMANDS {
        sandbox.refuses(&format!("{command} fxc --exports camrea"), "camrea");
        sandbox.run(&format!("{command} fxc"), 0);
    }
    assert_eq!(sandbox.get("out/a.cso"), container);
}

#[test]
fn a_stub_with_a_shaders_extension_fails_and_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    let stubs = [("empty.dxil", b"".as_slice()), ("pointer.CSO", LFS_POINTER), ("cut.Dxbc", b"DX"), ("cut.bc", b"B")];
    for (name, bytes) in stubs {
        sandbox.put(&format!("stubs/{name}"), bytes);
    }
    for command in COMMANDS {
        for inputs in ["stubs", "stubs in", "stubs --exports camrea", "stubs in --exports camrea"] {
            let said = sandbox.run(&format!("{command} {inputs}"), 2).said;
            assert!(stubs.iter().all(|(name, _)| said.contains(name)), "{command} {inputs}: {said}");
        }
    }
    assert_eq!(sandbox.get("out/sub dir/DEAD.CSO"), trimmed(DEAD));
}

#[test]
fn a_shader_cut_off_near_its_start_fails_in_every_framing() {
    let sandbox = Sandbox::new();
    let container = input(RT);
    let program = container.windows(4).position(|magic| magic == b"BC\xc0\xde").unwrap() - 24;
    let shaders = [&container, &container[program..], &input("bitcode/hlsl-library"), &input("bitcode/darwin-wrapper")];
    for (index, shader) in shaders.into_iter().enumerate() {
        (0..40).for_each(|length| sandbox.put(&format!("cut/{index}-{length}.dxil"), &shader[..length]));
    }
    let total = &sandbox.run("cut --check --json", 2).json()["total"];
    assert_eq!([&total["failed"], &total["skipped"]], [160, 0]);
}

#[test]
fn a_run_learns_extensions_from_its_shaders_in_any_order() {
    let sandbox = Sandbox::new();
    sandbox.put("stubs/a.bin", b"");
    sandbox.put("stubs/z.BIN", LFS_POINTER);
    // None of these is ever a lost shader.
    for (name, bytes) in [("mesh.bin", b"xyz".as_slice()), ("wood.png", LFS_POINTER), (".gitkeep", b""), ("stamp", b"")]
    {
        sandbox.put(&format!("stubs/{name}"), bytes);
    }
    sandbox.put("in/no-extension", &input(RT));
    assert_eq!(sandbox.run("stubs in --dry-run --json", 0).json()["total"]["skipped"], 8);

    sandbox.put("in/m.Bin", &input(RT));
    for line in ["stubs in -j1", "stubs in -j2", "in stubs -j1", "in/m.Bin stubs -j2"] {
        let run = sandbox.run(&format!("{line} --dry-run --json"), 2);
        assert!(run.json()["total"]["failed"] == 2 && run.said.contains("a.bin") && run.said.contains("git lfs pull"));
    }
}

#[cfg(unix)]
#[test]
fn a_dangling_link_is_a_stub() {
    let sandbox = Sandbox::new();
    let link_all = |extension: &str| {
        sandbox.link(&format!("in/gone.{extension}"), "nowhere");
        sandbox.link(&format!("in/below.{extension}"), "rt.pdb/file");
        sandbox.link(&format!("in/itself.{extension}"), &format!("itself.{extension}"));
    };
    link_all("bin");
    assert!(sandbox.run("in --dry-run -v", 0).said.contains("gone.bin: it is a link to nothing"));
    link_all("dxil");
    assert_eq!(sandbox.run("in --out-dir out --json", 2).json()["total"]["failed"], 3);
    sandbox.put("in/z.bin", &input(RT));
    assert_eq!(sandbox.run("in --in-place --json", 2).json()["total"]["failed"], 6);
}

#[test]
fn an_excluded_name_must_match_except_for_check() {
    let sandbox = Sandbox::new();
    sandbox.refuses("in --out-dir ship --exclude wod", "did you mean 'wood'");
    sandbox.run("in --out-dir ship --exclude wood", 0);
    sandbox.run("ship --check --exclude wood", 0);
    sandbox.run("in/rt.dxil --check --exclude wood", 1);
    sandbox.run("ship --check --exclude wood --keep nothing", 2);
}
