//! `dxtrim diff`.

use serde_json::{Value, json};

use crate::sandbox::{DEAD, Sandbox};
use crate::support::{RT, input, wrappers};

const LIBRARY: &str = "dxil/lib-shaders-only";

/// From `old` to `new`, `rt.dxil` and a header's array grow, one shader stays, one goes and one comes.
fn two_builds() -> Sandbox {
    let sandbox = Sandbox::new();
    for side in ["old", "new"] {
        sandbox.put(&format!("{side}/sub/same.cso"), &input(DEAD));
        sandbox.put(&format!("{side}/notes.txt"), side.as_bytes());
        sandbox.put(
            &format!("{side}/{side}.bc"),
            &input(&format!("bitcode/{}", if side == "old" { "comdats" } else { "hlsl-library" })),
        );
        sandbox.put(&format!("{side}/sub/rt.dxil"), &input(RT));
        sandbox.put(
            &format!("{side}/a.h"),
            (wrappers::xxd("a", &input(DEAD)) + &wrappers::xxd("b", &input(LIBRARY))).as_bytes(),
        );
    }
    sandbox.run("old/sub/rt.dxil old/a.h --in-place --exclude wood,editorProbe", 0);
    sandbox.put(
        "new/a.h",
        (wrappers::xxd("a", &crate::sandbox::trimmed(DEAD)) + &wrappers::xxd("b", &input(LIBRARY))).as_bytes(),
    );
    sandbox
}

fn sum(list: &Value) -> i64 {
    list.as_array().unwrap().iter().map(|item| item["change"].as_i64().unwrap()).sum()
}

#[test]
fn the_figures_add_up_and_name_what_grew() {
    let sandbox = two_builds();
    let report = sandbox.run("diff old new --json", 0).json();
    let size = |side: &str| {
        sandbox.run(&format!("size {side} --json --raw-only"), 0).json()["total"]["size"].as_i64().unwrap()
    };
    let (total, files) = (&report["total"], report["files"].as_array().unwrap());
    assert_eq!(
        (&total["size_before"], &total["size_after"], &total["unchanged"]),
        (&json!(size("old")), &json!(size("new")), &json!(2))
    );
    assert!([sum(&report["files"]), sum(&total["parts"])] == [size("new") - size("old"); 2]);

    let listed: Vec<String> =
        files.iter().map(|file| format!("{} {}", file["name"], file["status"]).replace('"', "")).collect();
    assert_eq!(listed, ["new.bc added", "sub/rt.dxil grew", "old.bc removed", "a.h:b grew"]);
    for file in files {
        assert_eq!(sum(&file["parts"]), file["change"]);
        let with_blocks = file["parts"].as_array().unwrap().iter().filter(|part| part["blocks"] != json!([]));
        with_blocks.for_each(|part| assert_eq!(sum(&part["blocks"]), part["change"]));
    }
    assert!(files[1]["functions"][0]["name"].as_str().unwrap().starts_with("?wood@"));
    assert_eq!(files[1]["resources"]["added"][0]["name"], "WoodMap");
}

#[test]
fn every_kind_of_side_gives_the_same_answer() {
    let sandbox = two_builds();
    for side in ["old", "new"] {
        sandbox.put(&format!("{side}.json"), &sandbox.run(&format!("size ./{side}/ --json"), 0).out);
        sandbox.run(&format!("pack {side} -o {side}.dxpack"), 0);
    }
    let saved = String::from_utf8(sandbox.get("old.json")).unwrap();
    sandbox
        .put("wide.TXT", &format!("\u{feff}\r\n{saved}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    sandbox.put("packed.json", &sandbox.run("size old.dxpack --json", 0).out);
    let expected = sandbox.run("diff old new --json", 0).json();
    for old in ["old", "old.json", "old.dxpack", "wide.TXT", "packed.json"] {
        for new in ["new", "new.json", "new.dxpack"] {
            assert_eq!(sandbox.run(&format!("diff {old} {new} --json"), 0).json(), expected, "{old} {new}");
        }
    }
    assert_eq!(sandbox.feed("diff - new --json", saved.as_bytes()).json(), expected);
    assert_eq!(sandbox.feed("diff - new --json", &sandbox.get("old.dxpack")).json(), expected);
    for side in ["a", "b"] {
        sandbox.put(&format!("both/{side}/a.h"), &sandbox.get("old/a.h"));
    }
    sandbox.put("both.json", &sandbox.run("size both/a both/b --json", 0).out);
    assert_eq!(sandbox.run("diff both.json both --json", 0).json()["total"]["unchanged"], 4);
    assert_eq!(sandbox.run("diff old old.dxpack --json", 0).json()["files"], json!([]));

    // Two files are compared whatever they are called.
    sandbox.put("rt.h", wrappers::dxc("g", &input(RT)).as_bytes());
    assert_eq!(
        sandbox.feed("diff - rt.h --json", &sandbox.get("old/sub/rt.dxil")).json()["files"][0]["parts"],
        expected["files"][1]["parts"]
    );
}

#[test]
fn a_report_of_the_first_release_is_a_baseline() {
    let sandbox = Sandbox::new();
    sandbox.put("new/sub/rt.dxil", &input(RT));
    sandbox.put("new/sub/dead.dxil", &input(DEAD));
    let saved = std::fs::read_to_string(crate::support::testdata().join("reports/size-0.1.0.json")).unwrap();
    for saved in [saved.replace('/', r"\\"), saved] {
        sandbox.put("old.json", saved.as_bytes());
        let report = sandbox.run("diff old.json new --json", 0).json();
        assert_eq!((&report["files"], &report["total"]["unchanged"]), (&json!([]), &json!(2)));
    }
}

#[test]
fn the_gate_fails_only_past_its_limit() {
    let sandbox = two_builds();
    let growth = sandbox.run("diff old new --json", 0).json()["total"]["change"].as_i64().unwrap();
    for (limit, status) in [
        (growth.to_string(), 0),
        ((growth - 1).to_string(), 1),
        ("2.5%".into(), 1),
        ("500%".into(), 0),
        ("1M".into(), 0),
    ] {
        assert_eq!(
            sandbox.run(&format!("diff old new --json --max-growth {limit}"), status).json()["total"]["over_limit"],
            status == 1
        );
    }
    sandbox.run("diff new old --max-growth 0", 0);
    sandbox.run("diff old old --max-growth 0%", 0);
    for limit in ["-1%", "NaN%", "lots"] {
        sandbox.refuses(&format!("diff old new --max-growth={limit}"), "expected a size");
    }
}

#[test]
fn what_cannot_be_read_is_never_taken_for_a_saving() {
    let sandbox = two_builds();
    sandbox.put("trim.json", &sandbox.run("old --dry-run --json", 0).out);
    sandbox.put("failed.json", &sandbox.run("size absent --json", 2).out);
    sandbox.put("none/notes.txt", b"no shaders");
    let refusals = [
        ("trim.json", "not a report of"),
        ("failed.json", "a run that failed"),
        ("none", "no shader found"),
        ("absent", "absent"),
    ];
    for (side, why) in refusals {
        sandbox.refuses(&format!("diff {side} new"), why);
        sandbox.refuses(&format!("diff old {side}"), why);
    }
    sandbox.put("lost/sub/same.cso", &input(DEAD));
    sandbox.put("lost/a.h", b"");
    sandbox.refuses("diff old lost", "lost: a.h is a shader only on the other side");
    sandbox.refuses("diff lost old", "lost: a.h is a shader only on the other side");
    for damage in [&b""[..], &input(RT)[..999]] {
        sandbox.put("new/sub/rt.dxil", damage);
        sandbox.refuses("diff old new", "rt.dxil");
    }
    assert!(sandbox.run("diff old new --json", 2).json()["error"].is_string());
}

#[test]
fn names_stay_plain_text() {
    let sandbox = Sandbox::new();
    sandbox.put("old/rt.dxil", &input(RT));
    sandbox.put("new/a.bin", &wrappers::shadermake(&[("<b>@all | *x* `y` \\| \x1b[2J\n", &input(RT))]));
    let printed = |line: &str| String::from_utf8(sandbox.run(line, 0).out).unwrap();
    assert!(printed("diff old new --markdown").contains(r"| **`` a.bin:<b>@all \| *x* `y` \\7C \1B[2J\0A ``** |"));
    assert!(printed("diff old new").contains(r"a.bin:<b>@all | *x* `y` \| \1B[2J\0A"));
}
