#!/usr/bin/env python3
"""Judge dxtrim by DXC on containers: every option on each, and every export and random subsets of each library.

usage: check_dxil.py [--generated COUNT] [--seed SEED] [--subsets COUNT] [PATH...]

A path is a container or a folder of them. Where a container's folder has a case.json that says how dxc built it,
each subset is also compared with what `dxc -exports` makes of the source. --generated adds libraries from hlslgen.py.
"""

import argparse
import functools
import json
import random
import re
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge import allowances, container, dxc, harness, promises, text
from judge.dxil_liveness import Program
from judge.harness import Counts, Skip, require, skipped

#: Compiles a library's source again, with more arguments.
Compiler = Callable[[list[str]], bytes]
RAYTRACING_1_1 = 1 << 20
STAGES = {0: "ps", 1: "vs", 2: "gs", 3: "hs", 4: "ds", 5: "cs", 13: "ms", 14: "as"}
ALLOWED = "allowed: "


class Target(NamedTuple):
    profile: str
    entry: str


def short_name(name: str) -> str:
    return name[2:].partition("@")[0] if name.startswith("\x01?") else name


def shader_model(data: bytes) -> str:
    minor = container.parts(data)["DXIL"][0] & 15
    return f"6_{'x' if minor == 15 else minor}"


def link_targets(data: bytes) -> list[Target]:
    model = shader_model(data)
    functions = container.Rdat(data).functions
    kinds = {name: function.shader_kind for name, function in functions.items() if model != "6_x"}
    shaders = [Target(f"{STAGES[kind]}_{model}", name) for name, kind in kinds.items() if kind in STAGES]
    return [Target(f"lib_{model}", ""), *shaders[:2]]


@functools.cache
def links(data: bytes, target: Target) -> bool:
    """DXC's linker ends the process on some libraries that it should only refuse."""
    return harness.dxc_answer(lambda: dxc.link(data, target.profile, [], target.entry)) is not None


def require_same_links(before: bytes, after: bytes) -> Counts:
    counts: Counts = Counter()
    for target in link_targets(after):
        if links(before, target):
            require(links(after, target), f"no longer links to {target}")
            counts["links"] += 1
        else:
            counts |= skipped("linking: the input does not link")
    return counts


def check_options(case: str, before: bytes) -> Counts:
    def checked(*args: str) -> bytes:
        after = harness.trim(before, args)
        counts.update(promises.check_container(before, after, args, stays=allowances.STAYS.get(case, {})))
        return after

    counts: Counts = Counter()
    plain, encoded = checked(), {option: checked(option) for option in ("--compact", "--compressible")}
    counts["inputs that a trim changes"] += plain != before
    require(len(encoded["--compact"]) <= len(plain), "--compact made it larger")
    for part in container.parts(plain).keys() & promises.MODULES:
        if promises.is_readable(before, part):
            listings = [re.sub(r" *; preds = .*", "", text.of_dxil(data, part)) for data in (plain, *encoded.values())]
            for option, listing in zip(encoded, listings[1:], strict=True):
                require(listing == listings[0], f"{option} changed {part}")
    for nameless in checked("--strip", "names"), checked("--strip", "names,reflection,debug", "--compact"):
        if "RDAT" in container.parts(before):
            counts += require_same_links(before, nameless)
    return counts


def differences_from_dxc(before: bytes, after: bytes, exports: list[str], compiler: Compiler) -> set[str] | None:
    """The functions, resources and features that only one of the two has, or None if dxc refuses these exports."""
    program, ours = Program(text.dxil_listing(before)), container.Rdat(after)
    # dxc follows no edge to an entry, so it is told where they lead. It finds patch-constant functions only by itself.
    wanted = sorted({*exports, *(ours.functions.keys() & program.entries.keys())} - {*program.patch_functions.values()})
    reference = harness.dxc_answer(lambda: compiler(["-exports", ";".join(wanted)]))
    if reference is None:
        return None
    original, theirs = container.Rdat(before), container.Rdat(reference)
    # dxc renames what it makes internal, and keeps a callable twin of each entry that is named.
    functions = {name.replace("internal.", "") for name in theirs.functions} & original.functions.keys()
    differences = functions ^ ours.functions.keys()
    # dxc binds what has no register of its own anew.
    differences |= theirs.registers.keys() ^ ours.registers.keys()

    features = container.features(reference) ^ container.features(after)
    # dxc keeps every subobject, and before validator 1.8 some of them alone ask for ray tracing 1.1.
    if any(map(asks_for_tier_1_1, theirs.subobjects.values())) > any(map(asks_for_tier_1_1, ours.subobjects.values())):
        features &= ~(RAYTRACING_1_1 & container.features(reference))
    return differences | {f"SFI0 bit {bit}" for bit in range(64) if features >> bit & 1}


def asks_for_tier_1_1(subobject: container.Subobject) -> bool:
    state_config, pipeline_config_1, allows_additions = 0, 12, 4
    flags = subobject.contents[0]
    is_growable = subobject.kind == state_config and isinstance(flags, int) and flags & allows_additions
    return subobject.kind == pipeline_config_1 or bool(is_growable)


def check_subset(case: str, before: bytes, exports: list[str], compiler: Compiler | None, extra: list[str]) -> Counts:
    args = ["--exports", ",".join(name.lstrip("\x01") for name in exports), *extra]
    refusals = allowances.REFUSED_ALONE.get(case, {})
    if all(short_name(name) in refusals for name in exports):
        after, said = harness.try_trim(before, args)
        require(after is None and refusals[short_name(exports[0])] in said, f"{args}: no refusal: {said}")
        return Counter({"subsets refused, as they must be": 1})
    after = harness.trim(before, args)
    counts = Counter(subsets=1) + promises.check_container(before, after, args, exports)
    counts += require_same_links(before, after)
    if not compiler:
        return counts + skipped("comparison with dxc: there is no source")
    differences = differences_from_dxc(before, after, exports, compiler)
    if differences is None:
        return counts + skipped("comparison with dxc: it refuses the exports")
    unexplained = set(map(short_name, differences)) - allowances.UNLIKE_DXC.get(case, {}).keys()
    require(not unexplained, f"{args}: only one of dxtrim and dxc keeps {sorted(unexplained)}")
    return (
        counts
        + Counter(f"{ALLOWED}{case}: {short_name(name)}" for name in differences)
        + Counter({"subsets that agree with dxc": not differences})
    )


def check_library(case: str, before: bytes, compiler: Compiler | None, subsets: int) -> Counts:
    exports = [name for name in container.Rdat(before).functions if text.dxil_listing(before).globals[name].is_export]
    rng = random.Random(case)
    chosen = [[name] for name in exports] if len(exports) <= 64 else [[name] for name in rng.sample(exports, 64)]
    chosen += [rng.sample(exports, rng.randint(2, len(exports) - 1)) for _ in range(subsets if len(exports) > 2 else 0)]
    counts: Counts = Counter(libraries=1)
    for subset in chosen:
        counts += check_subset(case, before, subset, compiler, rng.choice([[], ["--compact"], ["--compressible"]]))
    needless = [name for name in allowances.UNLIKE_DXC.get(case, {}) if not counts[f"{ALLOWED}{case}: {name}"]]
    require(not needless, f"{needless} need no allowance")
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
        case, before = str(item), dxc.compile_hlsl(source, args)
    else:
        case = item.parent.name if item.stem == "input" else item.stem
        before, compiler = item.read_bytes(), compiler_for(item)
    if container.signature(before) == "wrong":
        require("digest" in harness.try_trim(before, [])[1], "a wrong digest is not refused")
        raise Skip("the input has a wrong digest")
    if not promises.is_readable(before):
        raise Skip("DXC cannot read the input")
    counts = check_options(case, before)
    if "RDAT" in container.parts(before):
        counts += check_library(case, before, compiler, subsets)
    # A reason counts once for an input, however many subsets it has.
    return Counter({name: 1 if name.startswith(harness.SKIPPED) else count for name, count in (+counts).items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--generated", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--subsets", type=int, default=4)
    args = parser.parse_args()
    files = [path for path in harness.files_under(args.paths) if container.is_dxil(path.read_bytes())]
    items: list[Path | int] = [*files, *range(args.seed, args.seed + args.generated)]
    harness.conclude(harness.check_all(functools.partial(check, args.subsets), items))


if __name__ == "__main__":
    main()
