#!/usr/bin/env python3
"""Judge dxtrim by DXC on containers: every option on each, and every export and random subsets of each library.

usage: check_dxil.py [--generated COUNT] [--seed SEED] [--subsets COUNT] [PATH...]

A path is a container or a folder of them. Where a container's folder has a case.json that says how dxc built it,
each subset is also compared with what `dxc -exports` makes of the source. --generated adds libraries from hlslgen.py.
"""

import argparse
import json
import random
import re
import shlex
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from judge import container, dxc, harness, promises, text
from judge.harness import Counts, require

#: Compiles a library's source again, with more arguments.
Compiler = Callable[[list[str]], bytes]
RAYTRACING_1_1 = 1 << 20
STAGES = {0: "ps", 1: "vs", 2: "gs", 3: "hs", 4: "ds", 5: "cs", 13: "ms", 14: "as"}


def shader_model(data: bytes) -> str:
    minor = container.parts(data)["DXIL"][0] & 15
    return f"6_{'x' if minor == 15 else minor}"


def links(data: bytes, profile: str, entry: str = "") -> bool:
    try:
        dxc.link(data, profile, [], entry)
    except dxc.DxcError:
        return False
    return True


def require_same_links(before: bytes, after: bytes) -> int:
    """Returns how many links that worked on the input were tried again."""
    model = shader_model(before)
    functions = container.Rdat(after).functions
    shaders = [
        (f"{STAGES[kind]}_{model}", name) for name, kind in functions.items() if kind in STAGES and model != "6_x"
    ]
    # DXC's linker ends the process on some libraries that it should only refuse.
    targets = [
        target
        for target in [(f"lib_{model}", ""), *shaders[:2]]
        if harness.holds_apart(partial(links, before, *target))
    ]
    for target in targets:
        require(harness.holds_apart(partial(links, after, *target)), f"no longer links to {target}")
    return len(targets)


def check_options(before: bytes) -> Counts:
    plain = harness.trim(before, [])
    is_valid = promises.check_container(before, plain, [])
    compact = harness.trim(before, ["--compact"])
    promises.check_container(before, compact, ["--compact"])
    require(len(compact) <= len(plain), "--compact made it larger")
    counts: Counts = Counter({"valid inputs": int(is_valid), "inputs that a trim changes": int(plain != before)})
    for part in {"DXIL", "STAT", "ILDB"} & container.parts(plain).keys():
        listing = text.of_dxil(plain, part)
        unordered = partial(re.sub, r" *; preds = .*", "")
        require(unordered(listing) == unordered(text.of_dxil(compact, part)), f"--compact changed {part}")
    for args in (["--strip", "names"], ["--strip", "names,reflection,debug", "--compact"]):
        nameless = harness.trim(before, args)
        promises.check_container(before, nameless, args)
        if "RDAT" in container.parts(before):
            counts["links without names"] += require_same_links(before, nameless)
    return counts


def check_subset(before: bytes, exports: list[str], compiler: Compiler | None, extra: list[str]) -> Counts:
    args = ["--exports", ",".join(name.lstrip("\x01") for name in exports), *extra]
    if "-res-may-alias" in harness.try_trim(before, args)[1]:
        return Counter({"subsets refused for -res-may-alias": 1})
    after = harness.trim(before, args)
    is_valid = promises.check_container(before, after, args)
    ours, original = container.Rdat(after), container.Rdat(before)
    require(set(exports) <= ours.functions.keys(), "an export is gone")
    require(ours.registers.items() <= original.registers.items(), "a register moved")
    counts: Counts = Counter({"subsets": 1, "valid subsets": int(is_valid), "links": require_same_links(before, after)})
    if not compiler or not harness.holds_apart(lambda: bool(compiler(["-exports", ";".join(exports)]))):
        return counts
    reference = compiler(["-exports", ";".join(exports)])
    theirs = container.Rdat(reference)
    # dxc renames what it makes internal, and keeps a callable twin of each entry that is named.
    if {
        name.replace("internal.", "") for name in theirs.functions
    } & original.functions.keys() != ours.functions.keys():
        return counts + Counter({"subsets where dxc keeps other functions": 1})
    agrees = theirs.registers.keys() == ours.registers.keys()
    features = [int.from_bytes(container.parts(data)["SFI0"], "little") for data in (reference, after)]
    # dxc keeps every subobject, and before validator 1.8 a pipeline config alone can ask for ray tracing 1.1.
    excused = RAYTRACING_1_1 & features[0] if theirs.subobjects.keys() > ours.subobjects.keys() else 0
    agrees &= features[0] == features[1] | excused
    if not agrees:
        # With fewer exports, dxc can optimize the code that is left further, and so need less.
        codes = [text.definitions(text.of_dxil(data)) for data in (reference, after)]
        differs = any(codes[0].get(name) != body for name, body in codes[1].items() if body.startswith("define"))
        require(differs, f"{args}: resources or SFI0 differ from dxc's: {ours.registers} against {theirs.registers}")
    return counts + Counter({"subsets that agree with dxc" if agrees else "subsets where dxc changes the code": 1})


def check_library(before: bytes, compiler: Compiler | None, seed: str, subsets: int) -> Counts:
    heads = text.symbols(text.of_dxil(before))
    exports = [
        name for name in container.Rdat(before).functions if not re.match("define (internal|hidden)", heads[name])
    ]
    rng = random.Random(seed)
    chosen = [[name] for name in exports] if len(exports) <= 64 else [[name] for name in rng.sample(exports, 64)]
    chosen += [rng.sample(exports, rng.randint(2, len(exports) - 1)) for _ in range(subsets if len(exports) > 2 else 0)]
    counts: Counts = Counter(libraries=1)
    for subset in chosen:
        counts += check_subset(before, subset, compiler, rng.choice([[], ["--compact"]]))
    return counts


def compiler_for(path: Path) -> Compiler | None:
    case = path.with_name("case.json")
    command = shlex.split(json.loads(case.read_text())["built_with"]) if case.exists() else []
    if command[:1] != ["dxc"] or command[-3:] != ["input.hlsl", "-Fo", path.name] or "-exports" in command:
        return None
    return lambda extra: dxc.compile_hlsl(path.with_name("input.hlsl").read_bytes(), command[1:-3] + extra)


def check(subsets: int, item: Path | int) -> Counts:
    compiler: Compiler | None
    if isinstance(item, int):
        rng = random.Random(item)
        source = harness.generate("hlslgen.py", rng.choice(["rt", "compute"]), rng.randint(2, 12), item)
        debug = rng.choice([[], [], ["-Zi", "-Qembed_debug"]])
        args = ["-T", f"lib_6_{rng.randint(6, 8)}", *debug]
        compiler = lambda extra: dxc.compile_hlsl(source, args + extra)  # noqa: E731
        before = dxc.compile_hlsl(source, args)
    else:
        before, compiler = item.read_bytes(), compiler_for(item)
    if container.signature(before) == "wrong":
        return Counter({"inputs with a wrong digest": 1})
    if not harness.holds_apart(lambda: bool(text.of_dxil(before))):
        return Counter({"inputs that DXC cannot read": 1})
    counts = check_options(before)
    return counts + check_library(before, compiler, str(item), subsets) if "RDAT" in container.parts(before) else counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--generated", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--subsets", type=int, default=4)
    args = parser.parse_args()
    files = [path for path in harness.files_under(args.paths) if container.is_dxil(path.read_bytes())]
    items: list[Path | int] = [*files, *range(args.seed, args.seed + args.generated)]
    harness.conclude(harness.check_all(partial(check, args.subsets), items))


if __name__ == "__main__":
    main()
