//! Runs the `console` blocks of the README and the docs, and compares what they print.
//!
//! A line of `...` in a block stands for any number of lines. With `BLESS=1`, blocks without one are rewritten.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use crate::support;

/// What a command prints, on both streams, as it would come in a terminal.
fn run(line: &str, folder: &Path) -> String {
    let arguments = line.strip_prefix("dxtrim");
    let (mut reader, writer) = std::io::pipe().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_dxtrim"));
    command.args(shlex::split(arguments.expect(line)).unwrap()).current_dir(folder).env("NO_COLOR", "1");
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    let mut printed = String::new();
    reader.read_to_string(&mut printed).unwrap();
    child.wait().unwrap();
    if cfg!(windows) { printed.replace(r"\\", "/").replace('\\', "/") } else { printed }
}

/// The files that the manual's commands name.
fn lay_out(folder: &Path) {
    let files = [
        ("testdata/dxil/rt-narrow-6-6/input.dxil", support::RT),
        ("rt.dxil", support::RT),
        ("library.bc", "bitcode/hlsl-library"),
        ("shaders/rt.dxil", support::RT),
        ("shaders/blur.dxil", "dxil/ir-unused-declarations"),
        ("shaders/paint.dxil", "dxil/shader-6-6-resources-stay"),
    ];
    for (name, case) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), support::input(case)).unwrap();
    }
    let wrappers = [
        ("testdata/wrappers/dxc.h", "dxc.h"),
        ("bgfx/fs_paint.bin", "bgfx.bin"),
        ("bgfx/fs_paint.bin.h", "bgfx.bin.h"),
        ("shadermake/paint.bin", "shadermake.bin"),
        ("paint.h", "shadermake.h"),
    ];
    for (name, fixture) in wrappers {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::copy(support::testdata().join("wrappers").join(fixture), folder.join(name)).unwrap();
    }
}

fn matches(shown: &str, printed: &str) -> bool {
    match shown.split_once("...\n") {
        None => shown == printed,
        Some((start, rest)) => printed
            .strip_prefix(start)
            .is_some_and(|tail| tail.char_indices().any(|(at, _)| matches(rest, &tail[at..])) || rest.is_empty()),
    }
}

#[test]
fn every_command_prints_what_the_manual_shows() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|page| page.unwrap().path());
    let mut commands = 0;
    for page in pages.chain([root.join("README.md")]) {
        let (text, folder) = (fs::read_to_string(&page).unwrap().replace("\r\n", "\n"), tempfile::tempdir().unwrap());
        let mut blessed = text.clone();
        lay_out(folder.path());
        for block in text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap()) {
            for step in block.split("$ ").skip(1) {
                let (line, shown) = step.split_once('\n').unwrap();
                let printed = run(line, folder.path());
                if std::env::var_os("BLESS").is_some() && !shown.contains("...\n") {
                    blessed = blessed.replace(&format!("$ {step}"), &format!("$ {line}\n{printed}"));
                } else {
                    assert!(matches(shown, &printed), "{}: `{line}` prints\n{printed}", page.display());
                }
                commands += 1;
            }
        }
        if blessed != text {
            fs::write(page, blessed).unwrap();
        }
    }
    assert!(commands >= 10);
}
