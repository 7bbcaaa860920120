#!/usr/bin/env python3
"""Build programs in C and C++ through CMake, outside this folder, and run them under ASan and LSan.

usage: check_c.py
"""

import os
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from judge import dxc, harness
from judge.harness import require, run

FLAGS = "-fsanitize=address,leak -g -Wall -Wextra -Wpedantic -Werror"
SMALL = harness.ROOT / "testdata/dxil/rt-narrow-6-6/input.dxil"
SMALL_OPTIONS = ["--exports", "camera,sky", "--keep", "marble", "--strip", "reflection,debug", "--compact", "--sign"]


def build(source: Path, folder: str, *settings: str) -> None:
    settings = (
        *settings,
        f"-DDXTRIM_CARGO_TARGET_DIR={harness.ROOT / 'target'}",
        f"-DCMAKE_C_FLAGS={FLAGS}",
        f"-DCMAKE_CXX_FLAGS={FLAGS}",
    )
    run(["cmake", "-S", source, "-B", folder, *settings])
    run(["cmake", "--build", folder])


def check_programs(folder: str, large: Path) -> None:
    jobs = [("in_c", SMALL, SMALL_OPTIONS, []), ("in_cpp", large, ["--exports", "*1*"], ["*1*"])]
    for program, library, options, more in jobs:
        run([Path(folder, program), library, "a.dxpack", "large.dxil", "narrowed", "unpacked", *more])
        require(
            Path("narrowed").read_bytes() == harness.trim(library.read_bytes(), options),
            f"{program} narrows to other bytes",
        )
        require(Path("unpacked").read_bytes() == large.read_bytes(), f"{program} unpacks other bytes")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        consumer = Path(shutil.copytree(harness.ROOT / "capi/tests/consumer", "a consumer"))
        # Large enough that a trim would use threads if it might.
        large = Path("large.dxil")
        large.write_bytes(dxc.compile_hlsl(harness.generate("hlslgen.py", "rt", 30, 1), ["-T", "lib_6_6"]))
        run([harness.DXTRIM, "pack", large, SMALL, "-o", "a.dxpack"])

        build(consumer, "with sources", "-GNinja", f"-DDXTRIM_SOURCE={harness.ROOT}")
        check_programs("with sources", large)

        build(harness.ROOT, "alone")
        run(["cmake", "--install", "alone", "--prefix", "installed"])
        build(consumer, "with package", f"-DCMAKE_PREFIX_PATH={Path('installed').rename('moved').resolve()}")
        check_programs("with package", large)

        example = harness.blocks("docs/c.md", "c")[0] + "int main(void) { return narrow(NULL, 0, stdout); }\n"
        run(
            ["cc", *FLAGS.split(), "-Imoved/include", "-x", "c", "-", "-x", "none", "moved/lib/libdxtrim_c.a", "-lm"],
            example.encode(),
        )
        run(["./a.out"])
    harness.conclude(Counter(passed=3))


if __name__ == "__main__":
    main()
