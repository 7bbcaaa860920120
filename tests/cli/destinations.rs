//! Where outputs go, and where they must not.

use std::fs;

use crate::sandbox::{DEAD, Sandbox, trimmed};
use crate::support::{RT, input};

#[test]
fn standard_streams_carry_bytes() {
    let run = Sandbox::new().feed("- -o - -q", &input(DEAD));
    assert_eq!((run.status, run.out, run.said), (0, trimmed(DEAD), String::new()));
}

#[test]
fn a_folder_is_mirrored_with_shaders_only() {
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        sandbox.run("in --out-dir in/ship", 0);
        assert_eq!(sandbox.files("in/ship"), ["rt.dxil", "DEAD.CSO"]);
    }
    assert_eq!(sandbox.get("in/ship/sub dir/DEAD.CSO"), trimmed(DEAD));
    assert_eq!(sandbox.get("in/ship/rt.dxil"), input(RT));
}

#[test]
fn two_inputs_cannot_share_a_destination() {
    let sandbox = Sandbox::new();
    sandbox.put("other/source.hlsl", b"float");
    sandbox.run("in other in/rt.dxil --out-dir fine", 0);
    sandbox.put("other/rt.dxil", &input(DEAD));
    assert!(sandbox.run("in other --out-dir out", 2).said.contains("both"));
    assert!(sandbox.files("out").is_empty());

    sandbox.put("deep/sub dir/DEAD.CSO", &input(RT));
    assert!(sandbox.run("deep 'in/sub dir' --out-dir in", 2).said.contains("overwrite"));
}

#[test]
#[cfg(unix)]
fn a_link_in_the_output_folder_cannot_lead_onto_another_input() {
    for (link, target) in [("out/rt.dxil", "../in/sub dir/DEAD.CSO"), ("out/sub dir", "../in")] {
        let sandbox = Sandbox::new();
        sandbox.put("in/DEAD.CSO", &input(RT));
        fs::create_dir(sandbox.path("out")).unwrap();
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
        assert!(sandbox.run("in --out-dir out", 2).said.contains("would overwrite the input"));
        assert_eq!((sandbox.get("in/DEAD.CSO"), sandbox.get("in/sub dir/DEAD.CSO")), (input(RT), input(DEAD)));
    }
}

#[test]
fn an_unsound_destination_stops_the_run() {
    let sandbox = Sandbox::new();
    sandbox.put("file", b"mine");
    sandbox.refuses("in --out-dir file", "file is not a folder");
    sandbox.refuses("in --out-dir file/below/that", "file is not a folder");
    sandbox.refuses("in/rt.dxil -o file/below", "file is not a folder");
    sandbox.refuses("in/rt.dxil -o in", "it is a folder");
    sandbox.refuses("in/rt.dxil -o new/", "names a folder");
    sandbox.refuses("in/rt.dxil -o .", "names a folder");
    sandbox.refuses("in/rt.dxil -o new/out.dxil", "does not exist");

    // Each is in the way of only the second of two shaders.
    sandbox.put("blocked/sub dir", b"mine");
    sandbox.refuses("in --out-dir blocked", "sub dir is not a folder");
    sandbox.put("taken/sub dir/DEAD.CSO/file", b"mine");
    sandbox.refuses("in --out-dir taken", "it is a folder");
    sandbox.put("other/sub dir", &input(RT));
    sandbox.refuses("in other --out-dir out", "needs a folder");
}

#[test]
fn what_is_not_written_needs_no_destination() {
    let sandbox = Sandbox::new();
    sandbox.put("out/source.hlsl/file", b"mine");
    sandbox.put("other/sub dir", b"notes");
    sandbox.put("other/rt.dxil", b"notes");
    sandbox.run("other in --out-dir out", 0);
    assert_eq!((sandbox.get("out/rt.dxil"), sandbox.get("out/sub dir/DEAD.CSO")), (input(RT), trimmed(DEAD)));
}

#[test]
fn an_output_folder_never_replaces_an_input() {
    let sandbox = Sandbox::new();
    let absolute = shlex::try_quote(sandbox.path("in").to_str().unwrap()).unwrap().into_owned();
    for folder in ["in", "in/", "./in/.", "'in/sub dir/..'", "new/../in", "new/newer/../../in", &absolute] {
        for inputs in ["in", "in/rt.dxil", "in/*.dxil 'in/sub dir/DEAD.CSO'"] {
            sandbox.refuses(&format!("{inputs} --compact --out-dir {folder}"), "use --in-place");
        }
    }
    sandbox.put("rt.dxil", &input(RT));
    sandbox.refuses("rt.dxil --out-dir .", "use --in-place");
}

#[test]
fn a_skipped_file_and_a_response_file_are_inputs_too() {
    let sandbox = Sandbox::new();
    sandbox.put("source.hlsl", &input(DEAD));
    sandbox.put("notes/source.hlsl", b"mine");
    sandbox.put("deep/notes/source.hlsl", &input(DEAD));
    sandbox.refuses("deep notes --out-dir .", "would overwrite the input");

    sandbox.put("out/rt.dxil", b"in --out-dir out");
    sandbox.refuses("@out/rt.dxil", "would overwrite the response file");
    sandbox.put("args.rsp", b"in/rt.dxil -o args.rsp");
    sandbox.refuses("@args.rsp", "would overwrite the response file");
}

#[test]
fn letter_case_counts_as_the_file_system_has_it() {
    let sandbox = Sandbox::new();
    sandbox.put("deep/in/RT.DXIL", &input(DEAD));
    if sandbox.path("IN").exists() {
        sandbox.refuses("in --compact --out-dir IN", "would overwrite");
        sandbox.refuses("deep in/rt.dxil --out-dir .", "would overwrite");
    } else {
        sandbox.run("in --compact --out-dir IN", 0);
        sandbox.run("deep in/rt.dxil --out-dir .", 0);
        assert_eq!((sandbox.get("in/rt.dxil"), sandbox.get("in/RT.DXIL")), (input(RT), trimmed(DEAD)));
    }
}

#[test]
fn an_output_that_names_the_input_replaces_it() {
    for output in ["a.dxil", "./a.dxil", "in/../a.dxil"] {
        let sandbox = Sandbox::new();
        sandbox.put("a.dxil", &input(DEAD));
        sandbox.run(&format!("a.dxil -o {output}"), 0);
        assert_eq!(sandbox.get("a.dxil"), trimmed(DEAD));
    }
}

#[cfg(unix)]
#[test]
fn links_do_not_lead_an_output_onto_an_input() {
    let sandbox = Sandbox::new();
    sandbox.link("alias", "in");
    sandbox.link("links/rt.dxil", "../in/rt.dxil");
    sandbox.link("chain/rt.dxil", "../links/rt.dxil");
    sandbox.link("source/rt.dxil", "../in/source.hlsl");
    sandbox.link("in/sub dir/up", "..");
    let lines = [
        "in --out-dir alias",
        "alias --out-dir in",
        "in --out-dir links",
        "links --out-dir in",
        "in --out-dir chain",
        "chain --out-dir links",
        "in --out-dir source",
        "in --out-dir new/../links",
        "in/rt.dxil --out-dir links",
        "in/rt.dxil --out-dir 'in/sub dir/up'",
        "in/rt.dxil -o links/rt.dxil",
        "in/rt.dxil -o alias/rt.dxil",
    ];
    for line in lines {
        sandbox.refuses(&format!("{line} --compact"), "would overwrite");
    }
    sandbox.run("chain/rt.dxil -o ./chain/rt.dxil --compact", 0);
    assert!(sandbox.path("chain/rt.dxil").is_symlink() && sandbox.get("in/rt.dxil").len() < input(RT).len());
}

#[cfg(unix)]
#[test]
fn two_outputs_cannot_meet_through_a_link() {
    let sandbox = Sandbox::new();
    sandbox.put("out/rt.dxil", b"old");
    sandbox.link("out/sub dir/DEAD.CSO", "../rt.dxil");
    sandbox.refuses("in --out-dir out", "would both be written");
    sandbox.link("broken", "nowhere");
    sandbox.refuses("in --out-dir broken", "broken is not a folder");
}

#[test]
fn an_output_that_is_a_hard_link_to_an_input_becomes_a_file_of_its_own() {
    let sandbox = Sandbox::new();
    fs::create_dir(sandbox.path("out")).unwrap();
    for line in ["'in/sub dir' --out-dir out", "'in/sub dir/DEAD.CSO' -o out/DEAD.CSO"] {
        fs::hard_link(sandbox.path("in/sub dir/DEAD.CSO"), sandbox.path("out/DEAD.CSO")).unwrap();
        sandbox.run(line, 0);
        assert_eq!((sandbox.get("in/sub dir/DEAD.CSO"), sandbox.get("out/DEAD.CSO")), (input(DEAD), trimmed(DEAD)));
        fs::remove_file(sandbox.path("out/DEAD.CSO")).unwrap();
    }
}

#[test]
fn the_null_device_takes_an_output() {
    let sandbox = Sandbox::new();
    let before = sandbox.snapshot();
    let names: &[&str] = if cfg!(windows) { &["NUL", "nul", "NUL:", r"'\\.\NUL'"] } else { &["/dev/null"] };
    for name in names {
        assert!(sandbox.run(&format!("in/rt.dxil --compact -o {name}"), 0).said.contains("->"));
    }
    assert!(sandbox.snapshot() == before);
}

#[test]
fn paths_may_be_longer_than_260_characters() {
    let sandbox = Sandbox::new();
    let deep = ["a-folder-with-a-name-of-forty-characters"; 7].join("/");
    for _ in ["new", "old"] {
        sandbox.run(&format!("in --out-dir {deep}"), 0);
        sandbox.run(&format!("in/rt.dxil -o {deep}/copy.dxil"), 0);
    }
    assert_eq!(sandbox.get(&format!("{deep}/sub dir/DEAD.CSO")), trimmed(DEAD));
    sandbox.run(&format!("{deep} --in-place --compact"), 0);
    assert!(sandbox.get(&format!("{deep}/copy.dxil")).len() < input(RT).len());
}
