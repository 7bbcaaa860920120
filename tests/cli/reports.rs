//! What is printed, and where.

use crate::sandbox::{DEAD, Sandbox};
use crate::support::{self, RT, bits, input};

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
fn quiet_hides_no_result_that_may_not_be_what_was_meant() {
    let sandbox = Sandbox::new();
    sandbox.put("libraries/rt.dxil", &input(RT));
    sandbox.put("libraries/whole.dxil", &input("dxil/names-short"));
    let said = sandbox.run("libraries --exports camera --out-dir out -q", 0).said;
    assert!(said.contains("whole.dxil") && said.lines().count() == 1, "{said}");

    let said = sandbox.run("in/rt.dxil --strip names --dry-run -q", 0).said;
    assert!(said.starts_with("warning: ") && said.lines().count() == 1, "{said}");

    sandbox.put("in/library.bc", &input("bitcode/hlsl-library"));
    assert!(sandbox.run("in --sign --dry-run", 0).said.contains("note: "));
    assert_eq!(sandbox.run("in --sign --dry-run -q", 0).said, "");
}

#[test]
fn size_measures_a_container_whose_digest_is_wrong() {
    let sandbox = Sandbox::new();
    let mut edited = input(RT);
    edited[4] ^= 1;
    sandbox.put("edited.dxil", &edited);
    let run = sandbox.run("size edited.dxil --json --raw-only", 0);
    assert!(run.said.contains("digest is wrong") && !run.said.contains("--sign"), "{}", run.said);
    assert_eq!(run.json()["total"], sandbox.run("size in/rt.dxil --json --raw-only", 0).json()["total"]);
    assert_eq!(run.json()["files"][0]["warnings"].as_array().unwrap().len(), 1);
}

#[test]
fn the_figures_of_size_line_up_beside_long_names() {
    let sandbox = Sandbox::new();
    let name = "MyIntersectionShader_SignedDistancePrimitive.dxil";
    sandbox.put(&format!("in/{name}"), &input(RT));
    let text = String::from_utf8(sandbox.run("size in -v", 0).out).unwrap();
    let ends: Vec<usize> = text.lines().filter_map(|line| line.find('%')).collect();
    assert!(ends.len() > 20 && ends.iter().all(|&end| end == ends[0] && end < 80), "{text}");
    assert!(text.lines().any(|line| line.contains(name) && line.ends_with('%')), "{text}");
}
