//! The command: files, folders, streams and exit statuses.

mod support;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use support::{RT, bits, input};

const DEAD: &str = "dxil/ir-dead-chain-and-cycle";

/// A folder to run the command in.
struct Sandbox(tempfile::TempDir);

struct Run {
    status: i32,
    out: Vec<u8>,
    said: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_slice(&self.out).unwrap()
    }
}

impl Sandbox {
    /// With `in/rt.dxil`, in which nothing is dead, `in/sub dir/DEAD.CSO`, and two files that are no shaders.
    fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.put("in/rt.dxil", &input(RT));
        sandbox.put("in/sub dir/DEAD.CSO", &input(DEAD));
        sandbox.put("in/source.hlsl", b"float4 main() : SV_Target { return 1; }");
        sandbox.put("in/rt.pdb", b"Microsoft C/C++ MSF 7.00");
        sandbox
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn put(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn files(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.file_name().display().to_string())
            .collect()
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dxtrim"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    fn feed(&self, line: &str, standard_input: &[u8]) -> Run {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(standard_input).unwrap();
        let output = child.wait_with_output().unwrap();
        Run {
            status: output.status.code().unwrap(),
            out: output.stdout,
            said: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    fn run(&self, line: &str, status: i32) -> Run {
        let run = self.feed(line, b"");
        assert_eq!(run.status, status, "{line}: {}", run.said);
        run
    }
}

fn trimmed(case: &str) -> Vec<u8> {
    dxtrim::trim(&input(case), &dxtrim::Options::default()).unwrap().bytes.into_owned()
}

#[test]
fn standard_streams_carry_bytes() {
    let run = Sandbox::new().feed("- -o - -q", &input(DEAD));
    assert_eq!((run.status, run.out, run.said), (0, trimmed(DEAD), String::new()));
}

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
fn one_bad_file_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    sandbox.put("in/a-cut.dxil", &input(RT)[..100]);
    let run = sandbox.run("in --out-dir out --json", 2);
    assert!(run.said.contains("a-cut.dxil") && run.json()["files"][0]["error"].as_str().unwrap().contains("cut short"));
    assert_eq!(sandbox.files("out"), ["rt.dxil", "DEAD.CSO"]);
    sandbox.run("in --check", 2);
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
    let run = Command::new("sh")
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
fn threads_change_neither_outputs_nor_reports() {
    let sandbox = Sandbox::new();
    support::good_cases().for_each(|case| sandbox.put(&format!("all/{}", case.name), &case.input));
    let [one, two] = ["-j1", "-j2"].map(|jobs| {
        let run = sandbox.run(&format!("all --out-dir out --compact --strip Reflection --json -v {jobs}"), 0);
        (
            run.out,
            run.said,
            support::good_cases().map(|case| sandbox.get(&format!("out/{}", case.name))).collect::<Vec<_>>(),
        )
    });
    assert!(one == two);
}

#[test]
fn response_files_are_read_as_people_save_them() {
    let sandbox = Sandbox::new();
    let text = "# Ship these\r\n\r\nin/sub dir/DEAD.CSO \r\nin/*.dxil\r\n--out-dir \"my out\"\r\n@more.rsp";
    sandbox.put("more.rsp", b"--strip stat\n");
    let marked = format!("\u{feff}{text}");
    for bytes in
        [text.into(), marked.clone().into(), marked.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>()]
    {
        sandbox.put("args.rsp", &bytes);
        let report = sandbox.run("@args.rsp --json", 0).json();
        assert_eq!((&report["total"]["files"], &report["files"][1]["stripped"]), (&json!(2), &json!(["reflection"])));
        assert_eq!(sandbox.files("my out"), ["DEAD.CSO", "rt.dxil"]);
    }
    sandbox.put("loop.rsp", b"@loop.rsp");
    assert!(sandbox.run("@loop.rsp", 2).said.contains("itself"));
}

#[test]
fn json_is_one_document_even_when_the_run_fails() {
    let sandbox = Sandbox::new();
    for line in ["in --dry-run --exports none", "size in --exports none", "why none in/rt.dxil"] {
        assert!(sandbox.run(&format!("{line} --json"), 2).json()["error"].as_str().unwrap().contains("none"));
    }
    let total = &sandbox.run("size in --json", 0).json()["total"];
    assert_eq!(total["size"], input(RT).len() + input(DEAD).len());
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let mut nodes = bits::read(&input("bitcode/v37-globals"));
    for node in bits::block_mut(&mut nodes, 14).unwrap() {
        if let bits::Node::Record { operands, .. } = node {
            operands.extend(b"\x1b[2J\xff".map(u64::from));
        }
    }
    sandbox.put("evil.bc", &bits::write(&nodes));
    for line in [
        "evil.bc --dry-run -v",
        "evil.bc --dry-run --json",
        "why * evil.bc",
        "size evil.bc",
        "evil.bc --check --keep tabl",
    ] {
        // Colours would hide an escape from this test, and stripping them would too.
        let output = sandbox.command(line).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(!text.contains('\x1b') && (text.contains(r"\1B[2J\") || line.contains("--keep")), "{line}: {text}");
    }
}

#[test]
fn colour_is_off_in_a_pipe_unless_forced() {
    let sandbox = Sandbox::new();
    let has_colour = |variables: &[&str]| {
        let mut command = sandbox.command("why WoodMap in/rt.dxil");
        command.envs(variables.iter().map(|name| (name, "1"))).output().unwrap().stdout.contains(&0x1b)
    };
    assert_eq!(
        [has_colour(&[]), has_colour(&["CLICOLOR_FORCE"]), has_colour(&["CLICOLOR_FORCE", "NO_COLOR"])],
        [false, true, false]
    );
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    for line in
        ["size in", "why * in/rt.dxil", "in --dry-run --json -q", "in/rt.dxil -o - -q", "man", "completions bash"]
    {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = sandbox.command(line).stdout(writer).output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()), "{line}");
    }
}

#[test]
fn help_completions_and_man_page_know_every_option() {
    let sandbox = Sandbox::new();
    for line in ["--help", "completions powershell", "completions zsh", "man"] {
        let text = String::from_utf8(sandbox.run(line, 0).out).unwrap().replace(r"\-", "-");
        assert!(["--shaders-only", "--keep-hash", "why"].iter().all(|word| text.contains(word)), "{line}");
    }
}

#[test]
fn an_input_over_the_limit_is_refused_unread() {
    let sandbox = Sandbox::new();
    let file = fs::File::options().write(true).open(sandbox.path("in/rt.dxil")).unwrap();
    file.set_len(dxtrim::MAX_INPUT_SIZE as u64 + 1).unwrap();
    assert!(sandbox.run("in/rt.dxil --dry-run", 2).said.contains("256 MiB"));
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
fn a_damaged_file_is_named_when_a_name_is_missed() {
    let sandbox = Sandbox::new();
    sandbox.put("in/rt.dxil", &input(RT)[..999]);
    let said = sandbox.run("in --check --exports camera", 2).said;
    assert!(said.contains("rt.dxil") && said.contains("'camera'"), "{said}");
}

#[test]
fn after_two_dashes_an_at_sign_starts_a_file_name() {
    let sandbox = Sandbox::new();
    sandbox.put("@dead.dxil", &input(DEAD));
    sandbox.run("--check -- @dead.dxil", 1);
}
