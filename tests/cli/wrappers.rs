//! Headers and blobs, through the command.

use crate::sandbox::{DEAD, Sandbox, trimmed};
use crate::support::wrappers::{self, GLSL};
use crate::support::{RT, input};

fn two_arrays(dead: &[u8]) -> Vec<u8> {
    (wrappers::xxd("rays", &input(RT)) + &wrappers::xxd("dead", dead)).into()
}

#[test]
fn every_report_names_each_shader_inside_its_file() {
    let sandbox = Sandbox::new();
    sandbox.put("a.h", &two_arrays(&input(DEAD)));
    for line in ["a.h -o b.h --json", "size a.h --json"] {
        let report = sandbox.run(line, 0).json();
        assert!(
            report["files"].as_array().unwrap().iter().map(|file| &file["input"]).eq(["a.h:rays", "a.h:dead"].iter())
        );
        assert_eq!(report["total"]["files"], 2);
    }
    assert!(sandbox.get("b.h") == two_arrays(&trimmed(DEAD)));
    assert!(sandbox.feed("- -o -", &sandbox.get("a.h")).out == sandbox.get("b.h"));
    assert_eq!(
        sandbox.feed("size - --json", &sandbox.get("a.h")).json()["total"],
        sandbox.run("size a.h --json", 0).json()["total"]
    );

    let said = sandbox.run("a.h --check", 1).said;
    assert!(said.contains("a.h:dead: ") && said.contains("2 shaders, 1 would change"), "{said}");
    sandbox.run("b.h --check", 0);
    assert!(sandbox.run("why WoodMap a.h", 0).out.starts_with(b"in a.h:rays\nWoodMap"));
    assert_eq!(sandbox.run("why WoodMap a.h --json", 0).json()["symbols"][0]["input"], "a.h:rays");
    sandbox.run("pack a.h -o a.dxpack", 0);
    assert!(sandbox.run("a.dxpack --check", 1).said.contains("a.dxpack:a.h:dead: "));
}

#[test]
fn a_walk_takes_generated_headers_and_a_name_takes_any_source() {
    let sandbox = Sandbox::new();
    let source = |bytes: &[u8]| wrappers::xxd("a", bytes) + "int main() { return a[0]; }\n";
    sandbox.put("src/main.h", source(&input(DEAD)).as_bytes());
    sandbox.put("src/cut.c", format!("void f();\n{}", &source(&input(DEAD))[..900]).as_bytes());
    sandbox.put("src/table.h", wrappers::xxd("table", &[1; 100]).as_bytes());
    sandbox.put("src/made.INC", &two_arrays(&input(DEAD)));
    sandbox.put("src/glsl.bin", &wrappers::bgfx(GLSL));

    assert!(sandbox.run("src --out-dir ship -v", 0).said.contains("name it to have it searched"));
    assert_eq!(sandbox.files("ship"), ["glsl.bin", "made.INC"]);
    sandbox.run("src --in-place", 0);
    assert!(
        sandbox.get("src/main.h") == source(&input(DEAD)).as_bytes()
            && sandbox.get("src/made.INC") == sandbox.get("ship/made.INC")
    );
    sandbox.run("src/main.h --in-place", 0);
    assert!(sandbox.get("src/main.h") == source(&trimmed(DEAD)).as_bytes());
    sandbox.refuses("src/table.h -o out.h", "table.h: not a compiled shader");
}

#[test]
fn a_file_is_left_alone_unless_all_of_it_can_be_written() {
    let sandbox = Sandbox::new();
    sandbox.put("bad/a.h", (wrappers::xxd("dead", &input(DEAD)) + &wrappers::xxd("cut", &input(RT)[..99])).as_bytes());
    sandbox.refuses("bad --in-place", "a.h:cut: damaged container");
    assert_eq!(sandbox.run("bad --in-place --json", 2).json()["total"]["changed"], 0);

    sandbox.put(
        "stated.h",
        format!("{}Blob b = {{ a, {} }};", wrappers::dxc("a", &input(DEAD)), input(DEAD).len()).as_bytes(),
    );
    sandbox.refuses("stated.h --in-place", "may state the length of a");
    sandbox.refuses("stated.h --check", "may state the length of a");

    sandbox.put("a.h", &two_arrays(&input(DEAD)));
    sandbox.refuses("a.h --in-place --exports camrea", "did you mean 'camera'");
    sandbox.refuses("a.h in --in-place --exports camrea", "did you mean 'camera'");
}
