#!/usr/bin/env python3
"""Check that `--strip names,reflection,debug` leaves no name or source that the manual does not list.

usage: check_leaks.py [--seeds COUNT]

Every identifier and comment of leakgen.py's shaders has a marker. All of the output is searched for them: its bytes,
whatever in it inflates, and each module's records as llvm-bcanalyzer decodes them.
"""

import argparse
import re
import tempfile
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import leakgen
from judge import container, dxc, harness, promises
from judge.harness import Counts, require, run

ALL = ["--strip", "names,reflection,debug"]
#: The ways to put names, or all the source, into a shader.
BUILDS = [
    [],
    ["-Od"],
    ["-Zi", "-Qembed_debug"],
    ["-Zi", "-Qpdb_in_private", "-Qstrip_debug"],
    ["-Zs", "-Qpdb_in_private"],
    ["-Zi", "-Qembed_debug", "-Qsource_in_debug_module", "-Qkeep_reflect_in_dxil"],
    ["-enable-16bit-types"],
]
PROFILES = {"as": ["as_6_6"], "ms": ["ms_6_6"], "lib": ["lib_6_3", "lib_6_7", "lib_6_x"], "node": ["lib_6_8"]}


class Build(NamedTuple):
    stage: str
    seed: int
    args: list[str]


def views(data: bytes) -> Iterator[bytes]:
    """`data`, and all the text that it holds in another form."""
    yield data
    yield data.replace(b"\0", b"")
    for start in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", data):
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(data[start.start() :])
    modules = [data] if data.startswith(b"BC") else []
    if data.startswith(b"DXBC"):
        modules += [container.bitcode(part) for part in container.parts(data).values() if part[8:12] == b"DXIL"]
    for module in modules:
        dump = run(["llvm-bcanalyzer-22", "-dump"], module)
        yield bytes(int(operand or 0) & 0xFF for operand in re.findall(rb" op\d+=(-?\d+)|\n", dump))


def marked_names(data: bytes, marker: str) -> list[str]:
    found = {name for view in views(data) for name in re.findall(rb"[!-~]{0,30}%s\w*" % marker.encode(), view)}
    return sorted(name.decode() for name in found)


def require_hidden(before: bytes, after: bytes, markers: list[str]) -> None:
    require(marked_names(before, leakgen.SECRET) or marked_names(before, leakgen.BOUND), "the input shows no marker")
    require(marked_names(after, leakgen.SHOWN), "the search does not even find the entry")
    for marker in markers:
        require(not (names := marked_names(after, marker)), f"still there: {names[:6]}")


def check_dxc(build: Build) -> Counts:
    source = leakgen.shader(build.stage, build.seed)
    if "-enable-16bit-types" in build.args:
        source = source.replace(b"min16float", b"half")
    before = dxc.compile_hlsl(source, build.args)
    is_library = "RDAT" in container.parts(before)
    counts: Counts = Counter()
    for narrowing in [[], ["--exports", f"{leakgen.SHOWN}main"]] if build.stage == "lib" else [[]]:
        after = harness.trim(before, [*narrowing, *ALL])
        require_hidden(before, after, [leakgen.SECRET] if is_library else [leakgen.SECRET, leakgen.BOUND])
        counts += promises.check_container(before, after, [*narrowing, *ALL])
    without_source = harness.trim(before, ["--strip", "debug"])
    require(not marked_names(without_source, f"{leakgen.SECRET}remark"), "--strip debug leaves the source")
    counts += promises.check_container(before, harness.trim(before, ["--strip", "names"]), ["--strip", "names"])
    return counts + (check_links(build, before) if build.stage == "lib" else Counter())


def check_links(build: Build, library: bytes) -> Counts:
    """Libraries that share resources link however many of them have lost their names."""
    source = leakgen.shader("cs", build.seed).replace(b"[numthreads", b'[shader("compute")] [numthreads')
    source = source.replace(leakgen.SECRET.encode(), b"Other").replace(b"shownmain", b"shownother")
    if "-enable-16bit-types" in build.args:
        source = source.replace(b"min16float", b"half")
    originals = [library, dxc.compile_hlsl(source, build.args)]
    stripped = [harness.trim(original, ALL) for original in originals]

    def links(libraries: list[bytes], profile: str, entry: str) -> bool:
        return bool(harness.dxc_answer(lambda: dxc.link(libraries, profile, [], entry)))

    counts: Counts = Counter()
    for profile, entry in (("lib_6_7", ""), ("cs_6_7", f"{leakgen.SHOWN}main")):
        if links([harness.trim(original, ["--strip", "debug"]) for original in originals], profile, entry):
            for libraries in (stripped, [stripped[0], harness.trim(originals[1], ["--strip", "debug"])]):
                require(links(libraries, profile, entry), f"no longer links to {profile}")
            counts["links"] += 2
    return counts


def check_clang(build: Build) -> Counts:
    with tempfile.TemporaryDirectory(prefix=leakgen.SECRET) as folder:
        source, target = Path(folder, "input.hlsl"), Path(folder, "output")
        source.write_bytes(leakgen.marked(leakgen.FOR_CLANG_DEBUG if "-Zi" in build.args else leakgen.FOR_CLANG))
        run(["clang-22", "--driver-mode=dxc", "-Vd", *build.args, source, "-Fo", target], directx=True)
        before = target.read_bytes()
    after = harness.trim(before, ALL)
    require_hidden(before, after, [leakgen.SECRET, leakgen.BOUND])
    return promises.check_container(before, after, ALL)


def check(build: Build) -> Counts:
    return check_clang(build) if build.stage == "clang" else check_dxc(build)


def builds(seeds: int) -> Iterator[Build]:
    entry = ["-E", f"{leakgen.SHOWN}main"]
    for stage in leakgen.STAGES:
        for profile in PROFILES.get(stage, [f"{stage}_6_2"]):
            args = ["-HV", "2021", "-T", profile, *([] if profile.startswith("lib") else entry)]
            args += ["-disable-payload-qualifiers"] if profile == "lib_6_3" else []
            # Otherwise every function of an offline library is an export, for the linker to find by name.
            args += ["-default-linkage", "internal"] if profile == "lib_6_x" else []
            yield from (Build(stage, 0, args + extra) for extra in BUILDS)
            yield from (Build(stage, seed, args + BUILDS[seed % len(BUILDS)]) for seed in range(1, seeds + 1))
            if profile.endswith("6_2"):
                yield Build(stage, 0, [*args, "-validator-version", "1.4"])
    for extra in ([], ["-Zi"]):
        yield Build("clang", 0, ["-T", "cs_6_0", *entry, *extra])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=1)
    harness.conclude(harness.check_all(check, list(builds(parser.parse_args().seeds))))


if __name__ == "__main__":
    main()
