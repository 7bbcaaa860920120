#!/usr/bin/env python3
"""Compare dxtrim with LLVM's own passes on bitcode that other programs wrote.

usage: check_llvm.py [--random COUNT] [--seed SEED] [--every N] [PATH...]

A path is bitcode, LLVM text, HLSL or C++, or a folder of them; --every takes only each Nth file. --random adds
generated modules. Each module is trimmed as it is, and then narrowed to a seeded subset of its definitions.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

import irgen
from judge import harness, text
from judge.harness import Counts, Failure, require, run

OPT = ["opt-22", "-enable-vfe=false", "-disable-verify"]
#: What makes dxtrim keep more than LLVM 22 does, on purpose.
KEEPS_MORE = r"blockaddress\(|!associated|!implicit\.ref|metadata (ptr|!\{)[^)\n]*@"
SOURCES = {
    ".ll": [["llvm-as-22", "-o", "-"]],
    ".cpp": [
        ["clang++-22", "-w", "-std=c++20", "-c", "-emit-llvm", "-o", "-", *level] for level in (["-O0", "-g"], ["-O2"])
    ],
    ".hlsl": [
        [
            *("clang-22", "-cc1", "-triple", "dxil-pc-shadermodel6.6-library", "-x", "hlsl", "-std=hlsl202x", "-w"),
            *("-finclude-default-header", "-fnative-half-type", "-fnative-int16-type", "-disable-llvm-passes"),
            *("-emit-llvm-bc", "-o", "-"),
        ]
    ],
}


def canonical(module: bytes) -> str:
    """The whole module's text, metadata too, as it is once use-lists are forgotten."""
    listing = text.of_llvm(module)
    return re.sub(r' *; preds = .*|%"type 0x\w+"|^\^.*\n|^; ModuleID.*', "", listing, flags=re.M).strip()


def compare_plain(before: bytes, original: str, exports: list[str]) -> Counts:
    args = ["--exports", ",".join(exports)] if exports else []
    passes = ["-passes=internalize,globaldce", f"-internalize-public-api-list={','.join(exports)}"]
    opt = [*OPT, *(passes if exports else ["-passes=globaldce"])]
    after = harness.trim(before, args)
    trimmed, expected = text.of_llvm(after), run([*opt, "-S"], before).decode(errors="replace")
    ours, theirs = text.symbols(trimmed), text.symbols(expected)
    counts: Counts = Counter(comparisons=1)
    # opt assembles a module's assembly text to write its symbol table, and LLVM's tests have nonsense there.
    if "module asm" not in original:
        counts += Counter({"bytes from dxtrim": len(after), "bytes from opt": len(run(opt, before))})
    if ours.keys() > theirs.keys() and re.search(KEEPS_MORE, original):
        counts["kept more, for a documented reason"] += 1
    else:
        require(ours.keys() == theirs.keys(), f"{args}: survivors differ: {sorted(ours.keys() ^ theirs.keys())[:5]}")
        for name, head in ours.items():
            linkage, wanted = (re.findall(text.LINKAGE + r"|( comdat)", line) for line in (head, theirs[name]))
            require(linkage == wanted, f"{args}: {name} has {linkage}, not {wanted}")
    check_output(before, original, after, args)
    return counts


def compare_shader(before: bytes, original: str) -> Counts:
    after = harness.trim(before, [])
    check_output(before, original, after, [])
    ours = text.symbols(text.of_llvm(after))
    reference = run([*OPT, "-passes=dxil-finalize-linkage,globaldce", "-S"], before, directx=True).decode()
    theirs = text.symbols(reference)
    extra, missing = ours.keys() - theirs.keys(), theirs.keys() - ours.keys()
    require(not extra or re.search(KEEPS_MORE, original), f"upstream removes {sorted(extra)[:5]}")
    # Upstream keeps the variables that dead code used, weak definitions, and what hlsl.export leaves unmarked.
    roots = [name for name in missing if re.match(r"@|define.* weak", theirs[name])]
    require(not missing or roots or "hlsl.export" in original, f"upstream keeps {sorted(missing)[:5]}")
    return Counter({"shader comparisons": 1, "removed more, for a documented reason": int(bool(missing))})


def check_output(before: bytes, original: str, after: bytes, args: list[str]) -> None:
    text.verify(after)
    text.require_same_code(original, text.of_llvm(after))
    compact = harness.trim(before, [*args, "--compact"])
    require(len(compact) <= len(after), "--compact made it larger")
    require(canonical(compact) == canonical(after), f"{args}: --compact changed the module")
    text.verify(harness.try_trim(before, [*args, "--strip", "names"])[0] or b"refused")


def check_module(before: bytes, seed: str) -> Counts:
    try:
        original = text.of_llvm(before)
        text.verify(before)
    except Failure:
        return Counter({"inputs that LLVM itself rejects": 1})
    if re.search(r"^\^0 = ", original, re.M) and not text.symbols(original):
        return Counter({"ThinLTO indexes, which are no modules": 1})
    if "3.7, the oldest supported" in harness.try_trim(before, ["--compact"])[1]:
        return Counter({"inputs from before LLVM 3.7": 1})
    if re.search(r'triple = "dxil', original) and "!dx.entryPoints" not in original:
        return compare_shader(before, original)
    if re.search(r'!dx\.entryPoints|"hlsl\.shader"|triple = "spirv.*vulkan', original):
        check_output(before, original, harness.trim(before, []), [])
        return Counter({"shaders that no upstream pass covers": 1})

    counts = compare_plain(before, original, [])
    is_exportable = r"\b(declare|external|extern_weak|internal|private|linkonce|available_externally|appending)"
    heads = text.symbols(original)
    # A plain name would also pick the mangled names that it is short for.
    names = [
        name for name, head in heads.items() if re.fullmatch(r"[\w.$]+", name) and not re.search(is_exportable, head)
    ]
    everything = "\n".join(heads)
    names = [name for name in names if not any(start + name in everything for start in (str(len(name)), "?", "\x01"))]
    if names:
        rng = random.Random(seed)
        counts += compare_plain(before, original, rng.sample(names, rng.randint(1, min(len(names), 20))))
    return counts


def check(item: Path | int) -> Counts:
    if isinstance(item, int):
        return check_module(run(["llvm-as-22"], irgen.module(item).encode()), str(item))
    if item.suffix not in SOURCES:
        return check_module(item.read_bytes(), item.name)
    counts: Counts = Counter()
    for command in SOURCES[item.suffix]:
        try:
            module = run([*command, item])
        except Failure:
            counts["sources that do not build alone"] += 1
        else:
            counts += check_module(module, item.name)
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--random", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    args = parser.parse_args()
    files = [path for path in harness.files_under(args.paths) if path.suffix in (*SOURCES, ".bc", ".bc-g")]
    totals = harness.check_all(check, [*files[:: args.every], *range(args.seed, args.seed + args.random)])
    if (
        not totals["comparisons"] + totals["shader comparisons"]
        or totals["bytes from dxtrim"] > totals["bytes from opt"]
    ):
        print("nothing was compared, or the output is larger than opt's in total")
        totals["failed"] += 1
    harness.conclude(totals)


if __name__ == "__main__":
    main()
