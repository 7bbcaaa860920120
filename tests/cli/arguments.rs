//! All that the command line says is checked before anything is written.

use crate::sandbox::{DEAD, LFS_POINTER, Sandbox, trimmed};
use crate::support::{RT, input};

#[test]
fn arguments_that_cannot_work_are_refused() {
    let sandbox = Sandbox::new();
    let lines = [
        "in/rt.dxil",
        "in/rt.dxil -o a --in-place",
        "in -o a",
        "in/rt.dxil -o - --json",
        "- --in-place",
        "in/rt.dxil -o a --strip everything",
        "in/rt.dxil -o a -j 0",
        "missing.dxil -o a",
        "in/source.hlsl -o a",
        "in/rt.dxil -o no/such/folder",
        "@missing.rsp",
    ];
    for line in lines {
        assert!(sandbox.run(line, 2).said.contains("error"), "{line}");
    }
    assert_eq!(sandbox.files(".").len(), 4);
}

#[test]
fn an_error_leaves_an_existing_output_alone() {
    let sandbox = Sandbox::new();
    sandbox.put("out", b"old");
    let said = sandbox.run("in/rt.dxil --exports skky -o out", 2).said;
    assert!(said.contains("rt.dxil") && said.contains("did you mean 'sky'"), "{said}");
    assert_eq!(sandbox.get("out"), b"old");
}

#[test]
fn one_bad_file_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    sandbox.put("in/a-cut.dxil", &input(RT)[..100]);
    let run = sandbox.run("in --out-dir out --json", 2);
    assert!(run.said.contains("a-cut.dxil") && run.json()["files"][0]["error"].as_str().unwrap().contains("cut short"));
    assert_eq!(sandbox.files("out"), ["rt.dxil", "DEAD.CSO"]);
    sandbox.run("in --check", 2);
}

#[test]
fn names_are_resolved_over_all_inputs_before_anything_is_written() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run("in --exports camera,skky --out-dir out", 2).said.contains("did you mean 'sky'"));
    assert!(sandbox.files("out").is_empty());

    sandbox.put("in/names.dxil", &input("dxil/names-short"));
    let said = sandbox.run("in --exports 'camera;main' --out-dir out", 0).said;
    assert!(said.contains("note: ") && said.contains("names.dxil"), "{said}");
    assert_eq!(sandbox.get("out/names.dxil"), input("dxil/names-short"));
    assert!(sandbox.get("out/rt.dxil").len() < input(RT).len());
}

#[test]
fn a_damaged_file_is_named_when_a_name_is_missed() {
    let sandbox = Sandbox::new();
    sandbox.put("in/rt.dxil", &input(RT)[..999]);
    let said = sandbox.run("in --check --exports camera", 2).said;
    assert!(said.contains("rt.dxil") && said.contains("'camera'"), "{said}");
}

#[test]
fn an_input_over_the_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    let file = std::fs::File::options().write(true).open(sandbox.path("in/rt.dxil")).unwrap();
    file.set_len(dxtrim::MAX_INPUT_SIZE as u64 + 1).unwrap();
    assert!(sandbox.run("in/rt.dxil --dry-run", 2).said.contains("256 MiB"));
}

#[test]
fn a_header_over_the_limit_is_not_skipped() {
    let sandbox = Sandbox::new();
    let header = "// A licence.\n".repeat(500) + &crate::support::wrappers::xxd("a", &input(RT)) + "unsigned /*";
    for (bom, width) in [(&b""[..], 1), (b"\xff\xfe", 2)] {
        let text = header.bytes().flat_map(|byte| [byte, 0].into_iter().take(width));
        sandbox.put("in/all.h", &bom.iter().copied().chain(text).collect::<Vec<_>>());
        let file = std::fs::File::options().write(true).open(sandbox.path("in/all.h")).unwrap();
        file.set_len(dxtrim::MAX_INPUT_SIZE as u64 + 2).unwrap();
        assert!(sandbox.run("in --dry-run", 2).said.contains("all.h: over the limit of 256 MiB"));
    }
}

#[test]
fn a_name_that_became_an_input_stops_the_run() {
    let sandbox = Sandbox::new();
    let refuses_all = || {
        for destination in ["--in-place", "--out-dir out"] {
            sandbox.refuses(&format!("in/rt.dxil --exports camera, sky {destination}"), "sky");
            sandbox.refuses(&format!("in/rt.dxil --exports camera sky {destination}"), "sky");
            sandbox.refuses(&format!("in sky --compact {destination}"), "sky");
        }
    };
    refuses_all();
    for bytes in [b"float4 sky();".as_slice(), b"", LFS_POINTER] {
        sandbox.put("sky", bytes);
        refuses_all();
    }
    let report = sandbox.run("in gone.dxil in/rt.pdb --in-place --json", 2).json();
    assert!(["gone.dxil", "rt.pdb"].iter().all(|name| report["error"].as_str().unwrap().contains(name)), "{report}");
    sandbox.refuses("in in/*.none --in-place", "*.none");
}

#[test]
fn a_space_after_a_comma_is_refused_even_if_the_name_is_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.put("sky/dome.dxil", &input(DEAD));
    sandbox.refuses("in/rt.dxil --exports camera, sky --in-place", "'sky' would be an input");
    sandbox.refuses("in/rt.dxil --exports=camera, sky --in-place", "'sky' would be an input");
    sandbox.run("--exports camera,sky, in/rt.dxil --dry-run", 0);
}

#[test]
fn a_damaged_shader_that_is_named_does_not_stop_the_others() {
    for (name, bytes) in [("bad.cso", b"".as_slice()), ("bad.bin", LFS_POINTER), ("bad", &input(RT)[..99])] {
        let sandbox = Sandbox::new();
        sandbox.put(name, bytes);
        sandbox.put("good.bin", &input(DEAD));
        assert!(sandbox.run(&format!("{name} good.bin --in-place"), 2).said.contains(name));
        assert_eq!(sandbox.get("good.bin"), trimmed(DEAD));
    }
}

#[test]
fn a_run_that_writes_nothing_reports_on_the_inputs_that_exist() {
    let report = Sandbox::new().run("gone.dxil in --check --json", 2).json();
    assert_eq!([&report["total"]["failed"], &report["total"]["changed"]], [1, 1]);
}

#[test]
fn an_empty_argument_is_refused_wherever_it_is_written() {
    let sandbox = Sandbox::new();
    sandbox.put("a.dxil", &input(RT));
    sandbox.put("b.dxil", &input(DEAD));
    let lines = [
        r#"-o "" a.dxil b.dxil"#,
        r#"-o "" b.dxil"#,
        r#"--output="" a.dxil b.dxil"#,
        r#"--out-dir "" in b.dxil"#,
        r#"--exports "" camera a.dxil --in-place"#,
        r#"a.dxil --exports camera --exports "" --in-place"#,
        r#"b.dxil --in-place --keep """#,
        r#"b.dxil --in-place --strip """#,
        r#""" b.dxil --in-place"#,
        r#"size """#,
    ];
    for line in lines {
        sandbox.refuses(line, "value");
        for text in [line.to_owned(), line.replace(' ', "\r\n")] {
            sandbox.put("args.rsp", text.as_bytes());
            sandbox.refuses("@args.rsp", "value");
        }
    }
    for text in ["-o\n\na.dxil\nb.dxil\n", "-qo\r\n \r\na.dxil\r\nb.dxil", "--out-dir\n\nin\nb.dxil"] {
        sandbox.put("args.rsp", text.as_bytes());
        sandbox.refuses("@args.rsp", "value");
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_among_the_inputs_is_read_once() {
    let sandbox = Sandbox::new();
    let run = sandbox.feed("/dev/stdin 'in/sub dir' --exports camera --out-dir out", &input(RT));
    assert_eq!(run.status, 0, "{}", run.said);
    assert!(sandbox.get("out/stdin").len() < input(RT).len());
}
