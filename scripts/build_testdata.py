#!/usr/bin/env python3
"""Build fixtures again from their sources, by the `built_with` command in each case.json.

usage: build_testdata.py [FOLDER...]      default: all of testdata/

The commands dxc, dxa and llvm-as-3.7 are done by DXC's library (see judge/dxc.py), and `overwrite FILE OFFSET HEX`
here. Other versions of the compilers give other bytes, so run check_cases.py afterwards.
"""

import json
import os
import shlex
import sys
from pathlib import Path

from judge import container, dxc, harness


def build_step(command: str) -> None:
    tool, *args = shlex.split(command)
    if tool == "dxc":
        Path(args[-1]).write_bytes(dxc.compile_hlsl(Path(args[-3]).read_bytes(), args[:-3]))
    elif tool in ("dxa", "llvm-as-3.7"):
        Path(args[-1]).write_bytes((dxc.assemble if tool == "dxa" else dxc.to_bitcode)(Path(args[0]).read_bytes()))
    elif tool == "overwrite":
        data, start, patch = Path(args[0]).read_bytes(), int(args[1]), bytes.fromhex(args[2])
        Path(args[0]).write_bytes(data[:start] + patch + data[start + len(patch) :])
    else:
        harness.run(["bash", "-c", command], directx="--driver-mode=dxc" in args)
    # A DXC without its signing library leaves the digest at zero.
    if tool in ("dxc", "dxa") and not dxc.complaint(data := Path(args[-1]).read_bytes()):
        Path(args[-1]).write_bytes(data[:4] + container.retail_digest(data) + data[20:])


def build(folder: Path) -> None:
    os.chdir(folder)
    for command in json.loads(Path("case.json").read_text())["built_with"].split(" && "):
        build_step(command)


if __name__ == "__main__":
    files = harness.files_under(map(Path, sys.argv[1:] or [str(harness.ROOT / "testdata")]))
    cases = [path for path in files if path.name == "case.json"]
    described = [path for path in cases if json.loads(path.read_text())["built_with"].startswith("#")]
    for path in described:
        print(f"{path.parent} is left as it is: its case describes how it was made, but gives no command")
    harness.conclude(harness.check_all(build, [path.parent.resolve() for path in cases if path not in described]))
