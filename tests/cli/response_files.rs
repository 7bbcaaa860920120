//! `@FILE`.

use serde_json::json;

use crate::sandbox::{DEAD, Sandbox};
use crate::support::input;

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
fn after_two_dashes_an_at_sign_starts_a_file_name() {
    let sandbox = Sandbox::new();
    sandbox.put("@dead.dxil", &input(DEAD));
    sandbox.run("--check -- @dead.dxil", 1);
}

#[test]
fn a_blank_line_is_nothing_where_no_value_is_wanted() {
    let sandbox = Sandbox::new();
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        let lines = ["", "--compact", "", "-q", "", "--out-dir", "out", "", "in", "", "--strip", ""];
        sandbox.put("args.rsp", lines.join(end).as_bytes());
        assert_eq!(sandbox.run("@args.rsp debug --json", 0).json()["total"]["changed"], 2);
    }
}
