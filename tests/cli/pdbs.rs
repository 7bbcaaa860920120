//! A PDB follows its shader's hash. `scripts/check_pdb.py` has DXC read the result.

use std::fs;

use crate::sandbox::Sandbox;
use crate::support::{container, testdata};

const NARROW: &str = "build/rt.dxil --exports camera --json";

fn fixture(name: &str) -> Vec<u8> {
    fs::read(testdata().join("pdb").join(name)).unwrap()
}

fn hash(shader: &[u8]) -> [u8; 16] {
    container::part(shader, b"HASH").unwrap()[4..].try_into().unwrap()
}

fn naming(shader: &[u8], name: &str) -> Vec<u8> {
    let part = [&[0, 0, name.len() as u8, 0], name.as_bytes(), &[0]].concat();
    container::with_part(shader, b"ILDN", &part)
}

#[test]
fn the_new_pdb_goes_beside_the_old_wherever_that_is() {
    for kind in ["full", "slim"] {
        let (shader, pdb) = (fixture(&format!("{kind}.dxil")), fixture(&format!("{kind}.pdb")));
        let by_hash = dxtrim::pdb_name(hash(&shader));
        let places = [
            (by_hash.as_str(), "build", by_hash.as_str(), ""),
            (r"symbols\rt.pdb", "symbols", "rt.pdb", ""),
            ("../pdb/rt.pdb", "pdb", "rt.pdb", ""),
            (r"Z:\gone\rt.pdb", "store", "rt.pdb", "--pdb-dir in --pdb-dir store"),
            ("rt.pdb", "store", by_hash.as_str(), "--pdb-dir store"),
        ];
        for (stated, folder, name, folders) in places {
            let sandbox = Sandbox::new();
            sandbox.put("build/rt.dxil", &naming(&shader, stated));
            sandbox.put(&format!("{folder}/{name}"), &pdb);
            let before = sandbox.snapshot();
            let planned = sandbox.run(&format!("{NARROW} --dry-run {folders}"), 0).json();
            assert!(sandbox.snapshot() == before);

            let report = &sandbox.run(&format!("{NARROW} --out-dir ship {folders}"), 0).json()["files"][0];
            let new_hash = hash(&sandbox.get("ship/rt.dxil"));
            let new_name = dxtrim::pdb_name(new_hash);
            assert_eq!(dxtrim::pdb_hash(&sandbox.get(&format!("{folder}/{new_name}"))), Ok(new_hash), "{stated}");
            assert_eq!(sandbox.get(&format!("{folder}/{name}")), pdb);
            assert_eq!(sandbox.files("ship"), ["rt.dxil"]);
            assert!(report["debug_name"].as_str().unwrap().ends_with(&new_name) && report["warnings"][0].is_null());
            assert_eq!(report["pdb"], planned["files"][0]["pdb"]);
        }
    }
}

#[test]
fn another_build_s_pdb_is_not_taken_for_the_shader_s() {
    let sandbox = Sandbox::new();
    sandbox.put("build/rt.dxil", &naming(&fixture("full.dxil"), "rt.pdb"));
    for wrong in [&fixture("slim.pdb")[..], &fixture("full.pdb")[..700], b""] {
        sandbox.put("build/rt.pdb", wrong);
        let said = sandbox.run(&format!("{NARROW} -o out.dxil -q"), 0).said;
        assert!(said.contains("--pdb-dir") && said.contains("--keep-hash") && said.contains("passed over"), "{said}");
        assert_eq!(sandbox.files("build"), ["rt.dxil", "rt.pdb"]);
    }
}

#[test]
fn a_hash_that_stays_needs_no_pdb() {
    let sandbox = Sandbox::new();
    sandbox.put("build/rt.dxil", &fixture("full.dxil"));
    for options in ["--exports camera --keep-hash", "--compact --strip names,reflection"] {
        assert_eq!(sandbox.run(&format!("build/rt.dxil -o out.dxil -q {options}"), 0).said, "");
    }
    sandbox.refuses("build/rt.dxil --in-place --exports camera --pdb-dir typo", "typo");
}
