#!/usr/bin/env python3
"""Run the CMake and shell recipes of docs/recipes.md as they are written, and judge what they build.

usage: check_recipes.py

The commands dxc and dxv are this script again, calling DXC's library.
"""

import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import build_testdata
from judge import container, dxc, harness
from judge.harness import require, run

CASES = harness.ROOT / "testdata/dxil"
COMPUTE_SHADER = """
RWBuffer<float> Out : register(u0);
export double unused(double x) { return x * x; }
[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) { Out[id] = id; }
"""


def blocks(language: str) -> list[str]:
    return re.findall(f"```{language}\n(.*?)```", (harness.ROOT / "docs/recipes.md").read_text(), re.DOTALL)


def install_tools(folder: Path) -> None:
    itself = shlex.join([sys.executable, str(Path(__file__).resolve())])
    commands = {
        "dxc": f"{itself} dxc",
        "dxv": f"{itself} dxv",
        "dxtrim": shlex.quote(str(Path(harness.DXTRIM).resolve())),
        "clang-dxc": f"env LD_PRELOAD={shlex.quote(str(harness.DIRECTX / 'libdirectx.so'))} clang-22 --driver-mode=dxc",
    }
    folder.mkdir()
    for name, command in commands.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def validate_and_sign(source: str, target: str) -> None:
    data = Path(source).read_bytes()
    require(not (complaint := dxc.complaint(data)), f"{source}: {complaint}")
    Path(target).write_bytes(data[:4] + container.retail_digest(data) + data[20:])


def check_cmake() -> None:
    header = "cmake_minimum_required(VERSION 3.20)\nproject(shaders NONE)\n"
    Path("CMakeLists.txt").write_text(header + blocks("cmake")[0])
    shutil.copy(CASES / "rt-narrow-6-6/input.hlsl", "rt.hlsl")
    run(["cmake", "-G", "Ninja", "-B", "build"])
    run(["cmake", "--build", "build"])
    shipped = container.parts(data := Path("build/ship/rt.dxil").read_bytes())
    require(not dxc.complaint(data) and "STAT" not in shipped, "CMake did not ship a valid, stripped library")
    require(b"camera" in shipped["RDAT"] and b"WoodMap" not in shipped["RDAT"], "CMake did not narrow the library")
    require(b"no work to do" in run(["cmake", "--build", "build"]), "a second build does the work again")


def check_clang(script: str) -> None:
    Path("blur.hlsl").write_text(COMPUTE_SHADER)
    run(["bash", "-ec", script])
    require(Path("blur.signed.dxil").exists(), "the clang recipe built nothing")
    untrimmed = "\n".join(line for line in script.splitlines() if not line.startswith("dxtrim"))
    run(["bash", "-c", f"! bash -ec {shlex.quote(untrimmed)}"])


def check_gate(script: str) -> None:
    shutil.copytree("build/ship", "ship")
    run(["bash", "-ec", script])
    shutil.copy("build/rt.dxil", "ship/unstripped.dxil")
    run(["bash", "-c", f"! bash -ec {shlex.quote(script)}"])


def main() -> None:
    match sys.argv[1:]:
        case ["dxc", *_]:
            build_testdata.build_step(shlex.join(sys.argv[1:]))
        case ["dxv", source, "-o", target]:
            validate_and_sign(source, target)
        case _:
            clang, gate = blocks("sh")
            with tempfile.TemporaryDirectory() as folder:
                install_tools(Path(folder, "bin"))
                os.chdir(folder)
                check_cmake()
                check_clang(clang)
                check_gate(gate)
            harness.conclude(Counter(passed=3))


if __name__ == "__main__":
    main()
