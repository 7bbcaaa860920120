//! Runs the command in a folder of its own.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{RT, input};

pub const DEAD: &str = "dxil/ir-dead-chain-and-cycle";

pub const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 8932\n";

/// A folder to run the command in.
pub struct Sandbox(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub out: Vec<u8>,
    pub said: String,
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.out).unwrap()
    }
}

impl Sandbox {
    /// With `in/rt.dxil`, in which nothing is dead, `in/sub dir/DEAD.CSO`, and two files that are no shaders.
    pub fn new() -> Self {
        Self::in_folder(std::env::temp_dir())
    }

    pub fn in_folder(folder: impl AsRef<Path>) -> Self {
        let sandbox = Self(tempfile::tempdir_in(folder).unwrap());
        sandbox.put("in/rt.dxil", &input(RT));
        sandbox.put("in/sub dir/DEAD.CSO", &input(DEAD));
        sandbox.put("in/source.hlsl", b"float4 main() : SV_Target { return 1; }");
        sandbox.put("in/rt.pdb", b"Microsoft C/C++ MSF 7.00");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn put(&self, name: &str, bytes: &[u8]) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn get(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    pub fn files(&self, folder: &str) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.path(folder)).sort_by_file_name().into_iter().flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .map(|entry| entry.file_name().display().to_string())
            .collect()
    }

    /// `target` is relative to the link's folder.
    #[cfg(unix)]
    pub fn link(&self, name: &str, target: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Every entry, with a file's bytes or a link's target.
    pub fn snapshot(&self) -> Vec<(PathBuf, Option<Vec<u8>>, Option<PathBuf>)> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter();
        let paths = entries.map(|entry| entry.unwrap().into_path());
        paths.map(|path| (path.clone(), fs::read(&path).ok(), fs::read_link(&path).ok())).collect()
    }

    /// Runs a line that has to fail, say `why`, and leave everything as it was.
    #[track_caller]
    pub fn refuses(&self, line: &str, why: &str) {
        let before = self.snapshot();
        let said = self.run(line, 2).said;
        assert!(said.contains(why), "{line}: {said}");
        assert!(self.snapshot() == before, "{line} wrote something");
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dxtrim"));
        command
            .args(shlex::split(line).unwrap())
            .current_dir(self.0.path())
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn feed(&self, line: &str, standard_input: &[u8]) -> Run {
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
    pub fn run(&self, line: &str, status: i32) -> Run {
        let run = self.feed(line, b"");
        assert_eq!(run.status, status, "{line}: {}", run.said);
        run
    }
}

pub fn trimmed(case: &str) -> Vec<u8> {
    dxtrim::trim(&input(case), &dxtrim::Options::default()).unwrap().bytes.into_owned()
}
