//! Which files a folder or a wildcard stands for.

use crate::sandbox::{DEAD, Sandbox, trimmed};
use crate::support::input;

const OBJECT: &str = "in/.git/lfs/objects/4d/7a";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.put(OBJECT, &input(DEAD));
    sandbox.put("in/sub dir/.cache/a.dxil", &input(DEAD));
    sandbox
}

#[test]
fn neither_a_walk_nor_a_wildcard_enters_a_dot_folder() {
    for inputs in [".", "in", "./in/../in", "in/*", "i?/*", "in/*.dxil in/*/*", "in/**/*.dxil in/**/*7a in/*/*.CSO"] {
        let sandbox = repository();
        for name in ["in/source.hlsl", "in/rt.pdb"] {
            std::fs::remove_file(sandbox.path(name)).unwrap();
        }
        sandbox.run(&format!("{inputs} --out-dir out"), 0);
        assert_eq!(sandbox.files("out").len(), 2, "{inputs}");
        sandbox.run(&format!("{inputs} --in-place"), 0);
        assert_eq!(sandbox.get("in/sub dir/DEAD.CSO"), trimmed(DEAD), "{inputs}");
        assert_eq!([sandbox.get(OBJECT), sandbox.get("in/sub dir/.cache/a.dxil")], [input(DEAD), input(DEAD)]);
    }
}

#[test]
fn naming_a_dot_folder_enters_it() {
    for inputs in ["in/.git", "in/.git/lfs", OBJECT, "in/.git/*", "*/.git/lfs", "in/.g*", "in in/.git"] {
        let sandbox = repository();
        sandbox.run(&format!("{inputs} --in-place"), 0);
        assert_eq!(sandbox.get(OBJECT), trimmed(DEAD), "{inputs}");
    }
}

#[test]
fn a_file_may_start_with_a_dot() {
    let sandbox = Sandbox::new();
    sandbox.put("dotted/.a.dxil", &input(DEAD));
    sandbox.run("dotted --check", 1);
    for pattern in ["dotted/*.dxil", "dotted/.*"] {
        assert_eq!(sandbox.run(&format!("{pattern} --check --json"), 1).json()["total"]["files"], 1, "{pattern}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_into_a_dot_folder_unless_it_is_named() {
    let sandbox = repository();
    sandbox.put("elsewhere/b.dxil", &input(DEAD));
    sandbox.link("in/objects", ".git/lfs/objects");
    sandbox.link("links/objects", "../in/.git/lfs/objects");
    sandbox.link("links/.git", "../elsewhere");
    sandbox.link("links/shaders", "../in/sub dir");
    for inputs in ["in", "links", "links/*", "links/*/*"] {
        assert_eq!(sandbox.run(&format!("{inputs} --check --json"), 1).json()["total"]["changed"], 1, "{inputs}");
    }
    sandbox.run("links/objects --in-place", 0);
    assert_eq!(sandbox.get(OBJECT), trimmed(DEAD));
}

#[cfg(unix)]
#[test]
fn a_file_behind_a_link_into_a_dot_folder_is_read_but_not_replaced() {
    let sandbox = repository();
    sandbox.link("annexed/a.dxil", &format!("../{OBJECT}"));
    sandbox.refuses("annexed --in-place", "dot folder");
    sandbox.refuses("annexed/*.dxil --in-place", "dot folder");
    sandbox.run("annexed --out-dir out", 0);
    assert_eq!(sandbox.get("out/a.dxil"), trimmed(DEAD));
}

#[test]
fn verbose_names_all_that_is_skipped() {
    let sandbox = repository();
    sandbox.put("in/empty.txt", b"");
    sandbox.put("in/.dxtrim-left", &input(DEAD));
    for line in ["in --dry-run", "size in"] {
        let names = ["source.hlsl", "rt.pdb", "empty.txt", ".git", ".cache", ".dxtrim-left"];
        let said = sandbox.run(&format!("{line} -v"), 0).said;
        let skipped: Vec<&str> = said.lines().filter(|line| line.starts_with("skipped ")).collect();
        assert!(names.iter().all(|name| skipped.iter().any(|line| line.contains(name))), "{said}");
        assert_eq!(skipped.len(), names.len(), "{said}");
        assert!(!sandbox.run(line, 0).said.contains("source.hlsl"));
    }
}
