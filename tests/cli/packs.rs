//! `pack` and `unpack`, and the commands that read packs.

use crate::sandbox::Sandbox;
use crate::support::{RT, input, pack};

const NAMES: [&str; 4] = ["rt.dxil", "rt.pdb", "source.hlsl", "sub dir/DEAD.CSO"];

fn packed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("pack in -o p", 0);
    sandbox
}

fn listed(sandbox: &Sandbox, line: &str) -> Vec<String> {
    String::from_utf8(sandbox.run(line, 0).out).unwrap().lines().map(String::from).collect()
}

#[test]
fn every_file_comes_back_and_what_is_left_out_is_said() {
    let sandbox = Sandbox::new();
    sandbox.put("in/empty.dxil", b"");
    sandbox.put("in/.git/config", b"[core]");
    assert!(sandbox.run("pack in -o p", 0).said.contains(".git"));
    sandbox.put("out/rt.dxil", b"stale");
    sandbox.run("unpack p --out-dir out", 0);
    for name in NAMES.into_iter().chain(["empty.dxil"]) {
        assert_eq!(sandbox.get(&format!("out/{name}")), sandbox.get(&format!("in/{name}")));
    }
    assert_eq!(sandbox.files("out").len(), 5);
    let report = sandbox.run("pack in -o p --json", 0).json();
    assert!(
        report["files"] == 5
            && report["size_after"] == sandbox.get("p").len()
            && report["left_out"][0]["why"].is_string()
    );
}

#[test]
fn the_same_files_give_the_same_pack() {
    let sandbox = packed();
    let piped = sandbox.run("pack in -o - -j1 --block-size 8MiB", 0).out;
    assert_eq!(piped, sandbox.get("p"));
    assert_eq!(sandbox.feed("unpack - --list", &piped).out, sandbox.run("unpack p --list", 0).out);
    assert_eq!(
        sandbox.run("pack in/rt.dxil in/rt.pdb -o -", 0).out,
        sandbox.run("pack in/rt.pdb in/rt.dxil in/rt.pdb -o -", 0).out
    );
    // Also when the pack of an earlier run is among them.
    for _ in 0..2 {
        sandbox.run("pack in -o in/p", 0);
        assert_eq!(sandbox.get("in/p"), piped);
    }
}

#[test]
fn a_pack_does_not_hold_itself_when_a_shell_puts_it_among_the_inputs() {
    let sandbox = packed();
    let output = std::fs::File::create(sandbox.path("in/z")).unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_dxtrim"));
    assert!(command.args(["pack", "-q", "-o", "-"]).arg(sandbox.path("in")).stdout(output).status().unwrap().success());
    assert_eq!(sandbox.get("in/z"), sandbox.get("p"));
}

#[test]
fn a_pack_that_would_lose_something_is_not_made() {
    let sandbox = packed();
    sandbox.put("other/rt.dxil", b"another");
    std::fs::create_dir(sandbox.path("nothing")).unwrap();
    sandbox.refuses("pack in -o in/rt.dxil", "would overwrite the input");
    sandbox.refuses("pack p -o p", "would overwrite the input");
    sandbox.refuses("pack in other -o p", "would both be packed as rt.dxil");
    sandbox.refuses("pack in typo -o p", "typo");
    sandbox.refuses("pack nothing -o p", "no file found");
    sandbox.refuses("pack in -o no/such/p", "cannot write");
    sandbox.refuses("pack in -o p --block-size 0", "empty");
    sandbox.refuses("pack in -o p --compact", "unexpected argument");
}

#[test]
fn names_pick_files_folders_and_wildcards() {
    let sandbox = packed();
    assert_eq!(listed(&sandbox, "unpack p --list"), NAMES);
    assert_eq!(listed(&sandbox, r"unpack p 'rt.*' rt.pdb 'sub dir\' --list"), [NAMES[0], NAMES[1], NAMES[3]]);
    assert_eq!(listed(&sandbox, r"unpack p 'sub dir\DEAD.CSO' '*.pdb' --list"), [NAMES[1], NAMES[3]]);
    sandbox.run("unpack p 'sub dir/DEAD.CSO' --out-dir out", 0);
    assert_eq!(sandbox.files("out"), ["DEAD.CSO"]);
    sandbox.refuses("unpack p rt.dxil rt --out-dir new", "no file rt");
    sandbox.refuses("unpack in/rt.dxil --list", "not a pack");
}

#[test]
fn a_damaged_block_costs_only_its_own_files() {
    let sandbox = Sandbox::new();
    sandbox.run("pack in -o p --block-size 1K", 0);
    sandbox.run("unpack p --check", 0);
    let mut bytes = sandbox.get("p");
    bytes[100] ^= 1;
    sandbox.put("p", &bytes);
    sandbox.refuses("unpack p --check", "p:rt.dxil: damaged pack");
    assert_eq!(sandbox.run("unpack p --out-dir out --json", 2).json()["total"]["failed"], 1);
    assert_eq!(sandbox.files("out"), ["rt.pdb", "source.hlsl", "DEAD.CSO"]);
    sandbox.refuses("p --check", "p:rt.dxil: damaged pack");
}

#[test]
fn unpacking_replaces_neither_the_pack_nor_a_folder() {
    let sandbox = Sandbox::new();
    sandbox.put("p", &pack::of(&[("a", "x"), ("in", "x"), ("p", "x"), ("q/r", "x")], |_| {}).0);
    sandbox.put("q", b"a file");
    sandbox.refuses("unpack p a p --out-dir .", "the pack itself");
    sandbox.refuses("unpack p a p --out-dir new/..", "the pack itself");
    sandbox.refuses("unpack p a in --out-dir .", "not a file");
    sandbox.refuses("unpack p a q --out-dir .", "not a folder");
}

#[cfg(unix)]
#[test]
fn no_link_leads_out_of_the_folder() {
    let sandbox = packed();
    sandbox.put("outside/victim", b"mine");
    sandbox.link("out/rt.dxil", "../outside/victim");
    sandbox.link("out/sub dir", "../outside");
    sandbox.refuses("unpack p --out-dir out", "is a link");
    sandbox.refuses("unpack p --out-dir new/../out", "is a link");
    sandbox.run("unpack p rt.dxil --out-dir out", 0);
    assert_eq!((sandbox.get("outside/victim"), sandbox.get("out/rt.dxil")), (b"mine".to_vec(), input(RT)));
}

#[test]
fn names_that_windows_would_misread_are_refused_there() {
    for names in [&[r"..\escaped"][..], &["C:escaped"], &["nul.dxil"], &["A", "a"]] {
        let sandbox = Sandbox::new();
        sandbox.put("p", &pack::of(&names.iter().map(|name| (name, name)).collect::<Vec<_>>(), |_| {}).0);
        if cfg!(windows) || cfg!(target_os = "macos") && names.len() > 1 {
            sandbox.refuses("unpack p --out-dir out", names[0]);
        } else {
            sandbox.run("unpack p --out-dir out", 0);
            assert_eq!(sandbox.files("out"), names);
            assert!(sandbox.run("pack out -o p -q", 0).said.contains("Windows cannot unpack"));
        }
    }
}

#[test]
fn size_and_check_take_a_pack_for_a_folder() {
    let sandbox = packed();
    let report = sandbox.run("size p --json", 0).json();
    assert_eq!(report["total"], sandbox.run("size in --json", 0).json()["total"]);
    assert_eq!(report["files"][0]["input"], "p:rt.dxil");
    assert!(sandbox.run("p --check", 1).said.contains("p:sub dir/DEAD.CSO"));
    sandbox.refuses("p --in-place", "unpack it first");
}

#[test]
fn size_says_what_each_way_of_storing_costs() {
    let sandbox = Sandbox::new();
    sandbox.put("in/copy.dxil", &input(RT));
    let stored = &sandbox.run("size in --json", 0).json()["total"]["stored"];
    for encoding in ["compact", "compressible"] {
        let trimmed = sandbox.run(&format!("in --dry-run --{encoding} --json"), 0).json();
        assert_eq!(stored[encoding]["raw"], trimmed["total"]["size_after"]);
        assert!(stored[encoding]["together"].as_u64() < stored[encoding]["alone"].as_u64());
    }
    assert!(stored["duplicates"] == 1 && stored["duplicate_bytes"] == input(RT).len());
    assert!(sandbox.run("size in --json --raw-only", 0).json()["total"]["stored"].is_null());
    assert_eq!(
        sandbox.feed("size - --json", &input(RT)).json()["total"]["stored"]["unchanged"]["raw"],
        input(RT).len()
    );
    sandbox.refuses("in --in-place --compact --compressible", "cannot be used with");
}
