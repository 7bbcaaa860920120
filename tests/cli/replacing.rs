//! A file is replaced whole or not at all, and nothing but its bytes changes.

use std::fs;
use std::time::{Duration, SystemTime};

use crate::sandbox::{DEAD, Sandbox, trimmed};
use crate::support::{RT, input};

#[test]
fn in_place_touches_only_what_changes() {
    let sandbox = Sandbox::new();
    let long_ago = SystemTime::UNIX_EPOCH + Duration::from_secs(1 << 30);
    fs::File::options().write(true).open(sandbox.path("in/rt.dxil")).unwrap().set_modified(long_ago).unwrap();
    assert!(sandbox.run("in --check", 1).said.contains("DEAD.CSO"));
    sandbox.run("in --dry-run", 0);
    assert_eq!(sandbox.get("in/sub dir/DEAD.CSO"), input(DEAD));

    sandbox.run("in in/rt.dxil --in-place", 0);
    assert_eq!(sandbox.get("in/sub dir/DEAD.CSO"), trimmed(DEAD));
    assert_eq!(sandbox.path("in/rt.dxil").metadata().unwrap().modified().unwrap(), long_ago);
    assert_eq!(sandbox.files("in").len(), 4);
    sandbox.run("in --check", 0);
    sandbox.run("in --check --strip STAT", 1);
}

#[test]
fn a_killed_run_leaves_every_file_old_or_new() {
    let sandbox = Sandbox::new();
    let (old, new) = (input(DEAD), trimmed(DEAD));
    for delay in [0, 2, 5, 10, 20] {
        (0..200).for_each(|index| sandbox.put(&format!("many/{index}"), &old));
        let mut child = sandbox.command("many --in-place").spawn().unwrap();
        std::thread::sleep(Duration::from_millis(delay));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!((0..200).map(|index| sandbox.get(&format!("many/{index}"))).all(|file| file == old || file == new));
    }
    sandbox.put("many/.dxtrim-left", &old[..50]);
    assert_eq!(sandbox.run("many --dry-run --json", 0).json()["total"]["files"], 200);
}

#[cfg(unix)]
#[test]
fn a_failed_write_leaves_the_old_file_and_no_other() {
    let sandbox = Sandbox::new();
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" in --in-place --compact";
    let run = std::process::Command::new("sh")
        .args(["-c", script, env!("CARGO_BIN_EXE_dxtrim")])
        .current_dir(sandbox.path("."))
        .output()
        .unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert_eq!((sandbox.get("in/rt.dxil"), sandbox.files("in").len()), (input(RT), 4));
}

#[cfg(unix)]
#[test]
fn permissions_and_links_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let sandbox = Sandbox::new();
    let mode = |name: &str| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
    fs::set_permissions(sandbox.path("in/rt.dxil"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("in/rt.dxil", sandbox.path("link")).unwrap();
    symlink("..", sandbox.path("in/sub dir/up")).unwrap();

    sandbox.run("link --in-place --compact", 0);
    sandbox.run("in --out-dir out", 0);
    assert!(sandbox.path("link").is_symlink() && sandbox.get("in/rt.dxil").len() < input(RT).len());
    assert_eq!((mode("in/rt.dxil"), mode("out/rt.dxil")), (0o640, 0o640));

    fs::set_permissions(sandbox.path("in/rt.dxil"), fs::Permissions::from_mode(0o400)).unwrap();
    sandbox.run("in/rt.dxil -o private.dxil", 0);
    assert_eq!(mode("private.dxil"), 0o600);
}

#[test]
fn other_hard_links_keep_the_old_bytes_unless_they_are_inputs() {
    let sandbox = Sandbox::new();
    for name in ["cached", "in/twin.cso"] {
        fs::hard_link(sandbox.path("in/sub dir/DEAD.CSO"), sandbox.path(name)).unwrap();
    }
    sandbox.run("in --in-place", 0);
    assert_eq!([sandbox.get("in/sub dir/DEAD.CSO"), sandbox.get("in/twin.cso")], [trimmed(DEAD), trimmed(DEAD)]);
    assert_eq!(sandbox.get("cached"), input(DEAD));
}

#[test]
fn a_read_only_file_is_replaced_and_stays_so() {
    let sandbox = Sandbox::new();
    let permissions = |name: &str| sandbox.path(name).metadata().unwrap().permissions();
    let mut read_only = permissions("in/rt.dxil");
    read_only.set_readonly(true);
    fs::set_permissions(sandbox.path("in/rt.dxil"), read_only).unwrap();

    sandbox.run("in/rt.dxil -o out.dxil", 0);
    sandbox.run("in --in-place --compact", 0);
    assert!(sandbox.get("in/rt.dxil").len() < input(RT).len());
    assert!(permissions("in/rt.dxil").readonly() && !permissions("out.dxil").readonly());
}

#[cfg(windows)]
#[test]
fn attributes_are_kept() {
    use std::io::Write;
    use std::os::windows::fs::{MetadataExt, OpenOptionsExt};
    const HIDDEN_AND_SYSTEM: u32 = 6;
    let sandbox = Sandbox::new();
    let attributes = |name: &str| sandbox.path(name).metadata().unwrap().file_attributes() & HIDDEN_AND_SYSTEM;
    for name in ["hidden.dxil", "old.dxil"] {
        let file =
            fs::File::options().write(true).create_new(true).attributes(HIDDEN_AND_SYSTEM).open(sandbox.path(name));
        file.unwrap().write_all(&input(DEAD)).unwrap();
        assert_eq!(attributes(name), HIDDEN_AND_SYSTEM);
    }
    for destination in ["-o new.dxil", "-o old.dxil", "--in-place"] {
        sandbox.run(&format!("hidden.dxil {destination}"), 0);
    }
    assert_eq!([sandbox.get("hidden.dxil"), sandbox.get("old.dxil")], [trimmed(DEAD), trimmed(DEAD)]);
    assert_eq!(["hidden.dxil", "old.dxil", "new.dxil"].map(attributes), [HIDDEN_AND_SYSTEM, HIDDEN_AND_SYSTEM, 0]);
}

#[cfg(target_os = "linux")]
#[test]
fn extended_attributes_and_access_lists_are_kept() {
    const ACCESS: &str = "system.posix_acl_access";
    // Version 2, then a tag, permissions and an ID for the owner, one more user, the group, the mask and the rest.
    let list = |user: u8| {
        let entries = [[1, 0, 6, 0, 255, 255, 255, 255], [2, 0, 6, 0, user, 0, 0, 0]];
        let rest = [4, 16, 32].map(|tag| [tag, 0, 4, 0, 255, 255, 255, 255]);
        [&[2, 0, 0, 0], entries.as_flattened(), rest.as_flattened()].concat()
    };
    // The temporary folder may be in memory, where there are no such attributes.
    let sandbox = Sandbox::in_folder(env!("CARGO_TARGET_TMPDIR"));
    let (listed, plain) = (sandbox.path("in/rt.dxil"), sandbox.path("in/sub dir/DEAD.CSO"));
    xattr::set(&listed, "user.origin", b"build 7").unwrap();
    xattr::set(&listed, ACCESS, &list(77)).unwrap();
    xattr::set(sandbox.path("in/sub dir"), "system.posix_acl_default", &list(88)).unwrap();

    sandbox.run("in --in-place --compact", 0);
    assert!(sandbox.get("in/rt.dxil").len() < input(RT).len());
    assert_eq!(xattr::get(&listed, "user.origin").unwrap().unwrap(), b"build 7");
    assert_eq!([listed, plain].map(|path| xattr::get(path, ACCESS).unwrap()), [Some(list(77)), None]);
}

/// Only root can give a file away, or run as someone else.
#[cfg(unix)]
mod as_root {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    use super::*;

    const USER: u32 = 4321;
    const GROUP: u32 = 8765;

    fn set_mode(sandbox: &Sandbox, name: &str, mode: u32) {
        fs::set_permissions(sandbox.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    /// The exit status, and what was said.
    fn run_as_user(sandbox: &Sandbox, line: &str) -> (i32, String) {
        // Another process copies it, so that no thread's child can hold it open for writing.
        let program = sandbox.path("dxtrim");
        assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_dxtrim")).arg(&program).status().unwrap().success());
        set_mode(sandbox, "", 0o755);
        let mut command = Command::new(program);
        let run = command.args(line.split(' ')).current_dir(sandbox.path("")).uid(USER).gid(GROUP).output().unwrap();
        (run.status.code().unwrap(), String::from_utf8(run.stderr).unwrap())
    }

    #[test]
    #[ignore = "needs root; .ci/run runs it"]
    fn the_owner_and_the_group_are_kept() {
        for (line, name) in
            [("in --in-place", "in/rt.dxil"), ("in/rt.dxil -o in/rt.dxil", "in/rt.dxil"), ("in/rt.dxil -o old", "old")]
        {
            let sandbox = Sandbox::new();
            sandbox.put("old", &input(RT));
            chown(sandbox.path(name), Some(USER), Some(GROUP)).unwrap();
            set_mode(&sandbox, name, 0o6750);
            sandbox.run(&format!("{line} --compact"), 0);
            let new = sandbox.path(name).metadata().unwrap();
            assert_eq!((new.uid(), new.gid(), new.mode() & 0o7777), (USER, GROUP, 0o6750));
            assert!(sandbox.get(name).len() < input(RT).len());
        }
    }

    #[test]
    #[ignore = "needs root; .ci/run runs it"]
    fn an_input_whose_owner_cannot_be_kept_is_left_alone() {
        let sandbox = Sandbox::new();
        sandbox.put("in/mine.cso", &input(DEAD));
        chown(sandbox.path("in/mine.cso"), Some(USER), Some(GROUP)).unwrap();
        set_mode(&sandbox, "in/sub dir", 0o777);
        set_mode(&sandbox, "in", 0o777);

        let (status, said) = run_as_user(&sandbox, "in --in-place");
        assert!(status == 2 && said.contains("owner and group cannot be kept"), "{said}");
        assert_eq!((sandbox.get("in/sub dir/DEAD.CSO"), sandbox.get("in/mine.cso")), (input(DEAD), trimmed(DEAD)));
        assert_eq!(sandbox.files("in").len(), 5);
    }

    #[test]
    #[ignore = "needs root; .ci/run runs it"]
    fn a_folder_that_cannot_be_listed_is_an_error_unless_it_is_a_dot_folder() {
        let sandbox = Sandbox::new();
        sandbox.put("in/.private/a.dxil", &input(DEAD));
        set_mode(&sandbox, "in/.private", 0o700);
        let (status, said) = run_as_user(&sandbox, "in --dry-run");
        assert!(status == 0 && said.contains("2 shaders"), "{said}");
        for name in ["in/sub dir", "in"] {
            set_mode(&sandbox, name, 0o700);
            let (status, said) = run_as_user(&sandbox, "in --dry-run");
            assert!(status == 2 && said.contains(&format!("{name}: Permission denied")), "{said}");
        }
    }
}
