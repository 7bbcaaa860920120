#!/usr/bin/env python3
"""Check that C and C++ programs still compile, link and run once their bitcode has been trimmed.

usage: check_builds.py
"""

import os
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from judge import harness, llvm_liveness, text
from judge.harness import require, run
from judge.listing import Listing

SOURCES = harness.ROOT / "testdata/builds"
WINDOWS = "--target=x86_64-pc-windows-msvc"
SHARED = "clang-22 -shared -nostdlib -fuse-ld=lld -Wl,-z,defs object -o linked"
RUN = "clang++-22 -fuse-ld=lld {} main.cpp object -o linked && ./linked"
WHOLE_PROGRAM = "-O0 -fvisibility=hidden -flto -fwhole-program-vtables"
THIN_WHOLE_PROGRAM = "-O1 -fvisibility=hidden -flto=thin -fwhole-program-vtables -fno-split-lto-unit"
UNIFIED = "-O0 -fvisibility=hidden -flto=thin -funified-lto -DPLAIN"
TRIPLES = [
    *("x86_64-linux-gnu", "i686-windows-msvc", "x86_64-windows-msvc", "arm64ec-windows-msvc", "arm64-apple-macosx"),
    *("aarch64-linux-android", "armv7-none-eabi", "riscv32", "powerpc64le-linux-gnu", "wasm32-emscripten"),
]


class Build(NamedTuple):
    source: str
    flags: str
    args: str
    #: Uses the file `object`, which is the trimmed bitcode under LTO, and else its machine code.
    finish: str


BUILDS = [
    Build("../bitcode/library-call/input.c", "-O2 -fPIC -ffreestanding", "--exports clone_page", SHARED),
    Build("../bitcode/library-call/input.c", "-O2 -fPIC -ffreestanding", "--exports clone_page --strip names", SHARED),
    Build("../bitcode/module-asm/input.c", "-O2 -fPIC", "--exports start", SHARED),
    Build("../bitcode/module-asm/input.c", "-O2 -fPIC", "--exports start --strip names", SHARED),
    Build("asm.c", "", "--strip names", "clang-22 -fuse-ld=lld object -o linked && ./linked"),
    Build("eh.cpp", WINDOWS, "--strip names", "lld-link-22 /dll /noentry /force:unresolved object"),
    Build("kcfi.c", "-fsanitize=kcfi -fPIC", "--strip names", SHARED),
    Build("vtable.cpp", WINDOWS, "--exports main --strip names", "lld-link-22 /entry:main /force:unresolved object"),
    *(
        Build("lib.cpp", f"{flags} {debug}", args, RUN.format(flags))
        for flags in (WHOLE_PROGRAM, THIN_WHOLE_PROGRAM, UNIFIED)
        for debug, args in (("", ""), ("", "--compact --strip names"), ("-g", "--strip debug --compressible"))
    ),
]


def check_build(build: Build) -> None:
    shutil.copy(SOURCES / "main.cpp", ".")
    flags = build.flags.split()
    before = run(["clang-22", *flags, "-c", "-emit-llvm", SOURCES / build.source, "-o", "-"])
    after = harness.trim(before, build.args.split())
    # At -O1 the compiler has already removed what a plain trim would.
    require(after != before or "-O1" in flags, "there was nothing to trim")
    machine_code = ["llc-22", "-filetype=obj", "-relocation-model=pic"]
    for bitcode in (before, after):
        Path("object").write_bytes(bitcode if "-flto" in build.flags else run(machine_code, bitcode))
        run(["bash", "-ec", build.finish])


def check_runtime_calls(triple: str) -> None:
    """Whatever LTO leaves visible for the code generator's sake, so does a narrowing."""
    source = "\n".join(f'define void @"{name}"() {{ ret void }}' for name in [*llvm_liveness.runtime_calls(), "start"])
    module = run(["opt-22", f"-mtriple={triple}"], source.encode())
    Path("module").write_bytes(module)
    unused = [f"-r=module,{symbol},pl" for symbol in run(["llvm-nm-22", "-j", "module"]).decode().split()]
    run(["llvm-lto2-22", "run", "module", "-o", "out", "-O0", "-select-save-temps=internalize", *unused])

    def visible(bitcode: bytes) -> set[str]:
        return {name for name, item in Listing(text.of_llvm(bitcode)).globals.items() if not item.is_local}

    theirs = visible(Path("out.0.2.internalize.bc").read_bytes())
    require(len(theirs) > 100, "LTO spares nothing")
    lost = theirs - visible(harness.trim(module, ["--exports", "start"]))
    require(not lost, f"LTO spares {sorted(lost)[:5]}")


def check(item: Build | str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        check_build(item) if isinstance(item, Build) else check_runtime_calls(item)


if __name__ == "__main__":
    items: list[Build | str] = [*BUILDS, *TRIPLES]
    harness.conclude(harness.check_all(check, items))
