#!/usr/bin/env python3
"""Check that a PDB follows its library: DXC's IDxcPdbUtils must load the new one, with the new hash and the sources.

usage: check_pdb.py
"""

import json
import os
import tempfile
from pathlib import Path

from judge import container, dxc, harness, promises, text
from judge.harness import require, run

SOURCE = (harness.ROOT / "testdata/dxil/rt-narrow-6-6/input.hlsl").read_bytes()
NARROW = ["--exports", "camera"]
BUILDS = [
    "-T lib_6_6 -Zi -Qstrip_debug",
    "-T lib_6_3 -Zi -Qstrip_debug -Zss",
    "-T lib_6_6 -Zi -Qembed_debug",
    "-T lib_6_6 -Zi -Qstrip_debug -Qsource_in_debug_module",
    "-T lib_6_6 -Zi -Qstrip_debug -Fd symbols/named.pdb",
    "-T lib_6_6 -Zi -Qstrip_debug -Qpdb_in_private",
    "-T lib_6_6 -Zs",
    "-T lib_6_6 -Zs -Qpdb_in_private",
]


def debug_name(shader: bytes) -> str:
    return container.parts(shader)["ILDN"][4:].rstrip(b"\0").decode()


def streams(pdb: bytes) -> dict[str, bytes]:
    """The parts of the container in a PDB, as LLVM's own reader of such files finds it."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pdb").write_bytes(pdb)
        run(["llvm-pdbutil-22", "export", "--stream=5", f"--out={folder}/stream", f"{folder}/pdb"])
        return container.parts(Path(folder, "stream").read_bytes())


def require_following(old_pdb: bytes, new_pdb: bytes, shader: bytes) -> None:
    old, new, parts = dxc.Pdb(old_pdb), dxc.Pdb(new_pdb), container.parts(shader)
    require(new.hash == parts["HASH"], "the PDB has another hash than the shader")
    require(new.sources == old.sources and SOURCE in new.sources[0], "the PDB has lost its sources")
    require(new.is_full == old.is_full, "the PDB is of another kind")
    inside = streams(new_pdb)
    require(inside.get("ILDN", parts["ILDN"]) == parts["ILDN"], "the PDB has another name than the shader gives")
    if new.is_full:
        debugged = text.dxil_listing(container.bitcode(inside["ILDB"]))
        bodies = [
            [name for name, item in listing.globals.items() if item.has_body]
            for listing in (debugged, text.dxil_listing(shader))
        ]
        require(bodies[0] == bodies[1], f"the PDB describes {bodies[0]}")


def check(build: str) -> harness.Counts:
    before, old_pdb = dxc.compile_with_pdb(SOURCE, build.split())
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("symbols").mkdir()
        Path("input.dxil").write_bytes(before)
        old_path = Path("symbols", Path(debug_name(before)).name)
        old_path.write_bytes(old_pdb)
        command = [harness.DXTRIM, "input.dxil", "--out-dir", "ship", *NARROW, "--pdb-dir", "symbols", "--json"]
        (report,) = json.loads(run(command))["files"]

        after = Path("ship/input.dxil").read_bytes()
        new_path = Path("symbols", f"{container.parts(after)['HASH'][4:].hex()}.pdb")
        require(os.listdir("ship") == ["input.dxil"], "something ships beside the shader")
        require(old_path.read_bytes() == old_pdb, "the old PDB has changed")
        require(new_path.exists(), "no PDB has the new hash for its name")
        require(Path(debug_name(after)) == Path(debug_name(before)).with_name(new_path.name), "ILDN has not followed")
        require(report["debug_name"] == debug_name(after) and not report["warnings"], f"the report is {report}")
        require_following(old_pdb, new_path.read_bytes(), after)
    if "PRIV" in container.parts(before):
        require_following(container.parts(before)["PRIV"], container.parts(after)["PRIV"], after)
    return promises.check_container(before, after, NARROW)


if __name__ == "__main__":
    harness.conclude(harness.check_all(check, BUILDS))
