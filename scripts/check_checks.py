#!/usr/bin/env python3
"""Show that the other checks can fail: give each a deliberately wrong output, and require the right complaint.

usage: check_checks.py
"""

import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import check_builds
import check_cases
import check_dxil
import check_growth
import check_leaks
import check_llvm
import check_pdb
import check_wrappers
from judge import allowances, dxc, harness, sabotage
from judge.harness import Failure, Skip, require, skipped
from judge.sabotage import Sabotage, adding, dropping, editing_dxil, editing_llvm, flipping, instead, stale

TESTDATA = harness.ROOT / "testdata"
Check = Callable[[], object]


def case(name: str) -> Check:
    return lambda: check_cases.check_case(TESTDATA / name)


def dxil(name: str) -> Check:
    return lambda: check_dxil.check(0, TESTDATA / "dxil" / name / "input.dxil")


def llvm(name: str) -> Check:
    return lambda: check_llvm.check(TESTDATA / "bitcode" / name / "input.bc")


def against_dxc(name: str, pattern: bytes, replacement: bytes) -> Check:
    """dxtrim's output is right here, and differs from dxc's because that is given another source."""

    def check() -> None:
        compile_hlsl = dxc.compile_hlsl
        dxc.compile_hlsl = lambda source, args: compile_hlsl(source.replace(pattern, replacement), args)
        dxil(name)()

    return check


def allowing(table: dict[str, dict[str, str]], name: str, symbols: list[str]) -> Check:
    def check() -> None:
        table[name] = dict.fromkeys(symbols, "")
        dxil(name)()

    return check


def wrapped(script: str, check: Callable[[str], object]) -> Check:
    """`check` is given a shell script that stands in for dxtrim, and in which that is `$dxtrim`."""

    def with_wrapper() -> None:
        with tempfile.TemporaryDirectory() as folder:
            wrapper = Path(folder, "dxtrim")
            wrapper.write_text(f"#!/bin/bash\ndxtrim={shlex.quote(os.path.abspath(harness.DXTRIM))}\n{script}\n")
            wrapper.chmod(0o755)
            check(str(wrapper))

    return with_wrapper


def growth(wrapper: str) -> None:
    vars(check_growth)["DXTRIM"] = wrapper
    check_growth.check("many-globals", 1000, judges_time=False)


def recipes(wrapper: str) -> None:
    command = [sys.executable, str(harness.ROOT / "scripts/check_recipes.py")]
    done = subprocess.run(command, env={**os.environ, "DXTRIM": wrapper}, capture_output=True, text=True, check=False)
    require(done.returncode == 0, done.stdout + done.stderr)


def leaks(*args: str) -> Check:
    return lambda: check_leaks.check(check_leaks.Build("cs", 0, ["-T", "cs_6_2", "-E", "Zshownmain", *args]))


def pdbs(wrapper: str) -> None:
    harness.DXTRIM = wrapper
    check_pdb.check(check_pdb.BUILDS[0])


def trimming(wrapper: str) -> None:
    harness.DXTRIM = wrapper
    harness.trim(b"any", [])


def run_of(*checks: Callable[[None], harness.Counts | None], pinned: int = 0) -> Check:
    def check() -> None:
        results = [harness.attempt(check, None) for check in checks]
        totals: harness.Counts = sum((counts for counts, _ in results), Counter())
        failures = [remark for counts, remark in results if counts["failed"]]
        wrong = failures + harness.objections(totals, Counter(reason=pinned))
        require(not wrong, "; ".join(wrong))

    return check


def passes(_: None) -> None:
    pass


def skips(_: None) -> None:
    raise Skip("reason")


class Trial(NamedTuple):
    #: A part of what the check must say.
    complaint: str
    check: Check
    sabotage: Sabotage | None = None
    #: Only the runs with this among their arguments are sabotaged.
    when: str = ""


RT, SUBOBJECTS = "dxil/rt-narrow-6-6", "dxil/sub-hit-group-as-export"
UNUSED_GLOBAL = editing_llvm(r"\Z", "@dead_first = internal global i8 0")


def wrapper(name: str) -> Check:
    return lambda: check_wrappers.check(harness.ROOT / "testdata/wrappers" / name)


def stale_end(size: int) -> Sabotage:
    return lambda honest: honest.after[:-size] + honest.before[-size:]


TRIALS = {
    # The harness.
    "only skips": Trial("nothing passed", run_of(skips, pinned=1)),
    "one skip too many": Trial('"reason" = 2, but 1', run_of(passes, skips, skips, pinned=1)),
    "one skip too few": Trial('"reason" = 0, but 1', run_of(passes, pinned=1)),
    "a part skipped": Trial('"reason" = 1, but 0', run_of(lambda _: skipped("reason"))),
    "a judge that crashes": Trial("crashed", run_of(passes, lambda _: os._exit(1))),
    "a folder that is not there": Trial("no file", lambda: harness.files_under([TESTDATA / "none"])),
    "success without output": Trial("disagrees", wrapped("exit 0", trimming)),
    "a panic": Trial("exit status 101", wrapped("exit 101", trimming)),
    "no fixed point": Trial("second run", wrapped('cat "$1" "$1" >"$3"', trimming)),
    # check_cases.py
    "nothing trimmed": Trial("still there", case(RT), lambda honest: honest.before),
    "an export lost": Trial("?sky@ is gone", case(RT), instead("--exports", "camera")),
    "a stale digest": Trial("digest", case(RT), lambda honest: honest.before[:20] + honest.after[20:]),
    "a part lost": Trial("the parts became", case(RT), dropping("STAT")),
    "a stale HASH": Trial("HASH is not", case(RT), stale("HASH")),
    "a stale STAT": Trial("STAT does not follow", case(RT), stale("STAT")),
    "an unreadable STAT": Trial("STAT does not follow", case(RT), flipping("STAT", 24)),
    "a stale ILDB": Trial("ILDB does not follow", case("dxil/rt-embedded-debug"), stale("ILDB")),
    "a stale RDAT": Trial("RDAT lists", case(RT), stale("RDAT")),
    "a stale SFI0": Trial("no longer valid", case("dxil/flags-some-kept"), stale("SFI0")),
    "a new feature": Trial("SFI0 gained", case(RT), flipping("SFI0", 0)),
    "another constant": Trial("changed", case(RT), editing_dxil("i32 255", "i32 254")),
    "another type": Trial("changed", case(RT), editing_dxil(r"Handle = type \{ i8", "Handle = type { i16")),
    "another attribute": Trial("changed", case(RT), editing_dxil("nounwind readnone", "nounwind")),
    "another subobject": Trial(
        "the subobject Sizes changed",
        case(SUBOBJECTS),
        sabotage.changing_part(
            "RDAT", lambda rdat: rdat.replace(b"\14\0\0\0" * 2 + bytes(8), b"\20\0\0\0" * 2 + bytes(8))
        ),
    ),
    "a hit group kept": Trial("?wood@ is still there", case(SUBOBJECTS), adding("--keep", "WoodGroup")),
    "another signature": Trial("ISG1 changed", case("dxil/shader-6-6-resources-stay"), flipping("ISG1", 12)),
    "a dead global kept": Trial("dead_single", case("bitcode/comdats"), adding("--keep", "dead_single")),
    "a linkage changed": Trial(
        "linkage", case("bitcode/comdats"), editing_llvm("^define (.* @main)", r"define weak \1")
    ),
    "a body lost": Trial(
        "changed",
        case("bitcode/exports-list"),
        editing_llvm(r"^define (void @start\(\)) \{\n.*\n.*\n\}", r"declare \1"),
    ),
    "a nameless global lost": Trial(
        "globals stay", case("bitcode/unnamed-globals"), editing_llvm(r"^define void @\d+\(\) \{\n.*\n\}", "")
    ),
    # check_dxil.py
    "a dead function kept": Trial(
        "ironLayer", dxil("lib-noinline-callees"), adding("--keep", "ironLayer"), "--exports"
    ),
    "a dead variable kept": Trial("IdleTile", dxil("ir-unused-groupshared"), adding("--keep", "IdleTile")),
    "a stray node kept": Trial("kept or lost", dxil("graph-output-array"), adding("--keep", "handZero"), "--exports"),
    "a callee left external": Trial(
        "should have become internal", dxil("lib-shaders-only"), adding("--keep", "calledCurve"), "--exports bakeCurve"
    ),
    "code changed by --compact": Trial(
        "changed", dxil("rt-narrow-6-6"), editing_dxil("i32 255", "i32 254"), "--compact"
    ),
    "code changed without names": Trial("changed", dxil("rt-narrow-6-6"), editing_dxil("i32 255", "i32 254"), "names"),
    "operands swapped without names": Trial(
        "changed",
        dxil("lib-noinline-callees"),
        editing_dxil(r"(fadd fast float) (%\d+), (%\d+)", r"\1 \3, \2"),
        "names",
    ),
    "another entry property": Trial(
        "the entry", dxil("hull-own-patch-function"), editing_dxil(r"float 6\.4", "float 3.2"), "--exports"
    ),
    "a function that dxc lacks": Trial(
        "dxc keeps ['leafNoise']", against_dxc("lib-noinline-callees", b"leafNoise", b"other")
    ),
    "a resource that dxc lacks": Trial("NoiseLut", against_dxc("lib-noinline-callees", b"NoiseLut[i]", b"i")),
    "a feature that dxc lacks": Trial("SFI0 bit 14", against_dxc("lib-noinline-callees", b"WaveActiveMax", b"abs")),
    "an allowance for another symbol": Trial(
        "dxc keeps ['_GLOBAL", allowing(allowances.UNLIKE_DXC, "lib-static-initialiser", ["Tuning"])
    ),
    "a needless allowance": Trial("need no allowance", allowing(allowances.UNLIKE_DXC, "names-short", ["blend"])),
    # check_llvm.py
    "a survivor beside a block address": Trial("dead_first", llvm("blockaddress-only-use"), UNUSED_GLOBAL),
    "a survivor beside !associated": Trial("dead_first", llvm("metadata-associated"), UNUSED_GLOBAL),
    "an entry lost beside a variable": Trial(
        "['main']", llvm("dxil-variable-of-dead-helper"), editing_llvm(r"^define .*@main.*\n.*\n.*\n\}", "")
    ),
    "a helper left hidden": Trial("leaf has the linkage", llvm("dxil-helper-chain"), adding("--keep", "leaf")),
    "a global made internal": Trial(
        "setting has the linkage", llvm("exports-list"), editing_llvm("^(@setting = )hidden", r"\1internal")
    ),
    "another comdat": Trial("has the comdat", llvm("comdats"), editing_llvm("comdat largest", "comdat any")),
    "another attachment": Trial(
        "changed", llvm("metadata-is-not-a-use"), editing_llvm("i32 0, i32 10", "i32 0, i32 9")
    ),
    "named metadata lost": Trial("!registry changed", llvm("metadata-is-not-a-use"), editing_llvm("^!registry.*", "")),
    "another debug line": Trial("changed", llvm("clang-debug-c"), editing_llvm(r"(DILocation\(line: )", r"\g<1>1")),
    "no verifiable module": Trial("does not verify", llvm("comdats"), lambda honest: b""),
    "a module changed by --compact": Trial(
        "--compact", llvm("dxil-helper-chain"), editing_llvm("mul i32", "add i32"), "--compact"
    ),
    "a body changed without names": Trial(
        "changed", llvm("dxil-helper-chain"), editing_llvm("mul i32", "add i32"), "names"
    ),
    "an export without its name": Trial(
        "hid ['main']", llvm("dxil-helper-chain"), editing_llvm("@main", "@other"), "names"
    ),
    "debug info left": Trial("debug info is left", llvm("clang-debug-c"), instead("--strip", "private"), "debug"),
    "a hint lost with debug info": Trial(
        "changed", llvm("clang-debug-c"), editing_llvm(r"nounwind", "cold"), "--strip debug"
    ),
    "--strip names refused": Trial("refused", llvm("comdats"), lambda honest: None, "names"),
    # check_leaks.py, check_pdb.py and check_builds.py
    "a name left": Trial("still there", leaks(), instead("--strip", "reflection,debug"), "names"),
    "the source left": Trial(
        "still there", leaks("-Zs", "-Qpdb_in_private"), instead("--strip", "names,STAT"), "names"
    ),
    "a stale PDB": Trial(
        "another hash", wrapped('cp symbols/* old; "$dxtrim" "$@"; tee symbols/* <old >/dev/null', pdbs)
    ),
    "a runtime call hidden": Trial(
        "LTO spares ['fmod']",
        lambda: check_builds.check("x86_64-linux-gnu"),
        editing_llvm(r"^define (void @fmod\()", r"define internal \1"),
    ),
    "a broken link": Trial(
        "memcpy", lambda: check_builds.check(check_builds.BUILDS[0]), editing_llvm(r"@memcpy\(", "@other(")
    ),
    # check_wrappers.py
    "a stale length": Trial("other bytes in ['blur_dxil_len']", wrapper("xxd.h"), stale_end(8)),
    "a stale size in a blob": Trial(
        "other bytes", wrapper("bgfx.bin"), lambda honest: honest.before[:36] + honest.after[36:]
    ),
    "a comment lost": Trial(
        "something else", wrapper("shadermake.h"), lambda honest: honest.after.replace(b"{}", b""), "--comp"
    ),
    # check_growth.py and check_recipes.py
    "a wrong report": Trial("were reported", wrapped('"$dxtrim" "$@" --keep "dead*1"', growth)),
    "a right report of a wrong output": Trial(
        "wrong globals survive", wrapped('if [ "$2" = -o ]; then cat "$1"; else "$dxtrim" "$@"; fi', growth)
    ),
    "memory that grows": Trial(
        "too fast",
        wrapped('[[ $1 != */1000.bc ]] || dd if=/dev/zero of=/dev/null bs=400M count=1\nexec "$dxtrim" "$@"', growth),
    ),
    "a recipe that keeps all": Trial("did not narrow", wrapped('exec "$dxtrim" "$@" --keep "*"', recipes)),
}


def try_out(name: str) -> None:
    trial = TRIALS[name]
    if trial.sabotage:
        sabotage.install(trial.sabotage, trial.when)
    try:
        with redirect_stdout(StringIO()):
            harness.apart(trial.check)
    except Failure as why:
        require(trial.complaint in str(why), f"the check fails for another reason: {why}")
    else:
        raise Failure("the check passes")


if __name__ == "__main__":
    harness.conclude(harness.check_all(try_out, TRIALS))
