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
from judge import harness, llvm_liveness, text
from judge.dxil_liveness import Program
from judge.harness import Counts, Crash, Failure, Skip, require, run, skipped
from judge.listing import Global, Listing, is_named, reachable
from judge.same_code import require_same_code

OPT = ["opt-22", "-enable-vfe=false", "-disable-verify"]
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


def canonical(listing: Listing) -> str:
    """The whole module's text, metadata too, as it is once use-lists are forgotten."""
    return re.sub(r' *; preds = .*|%"type 0x\w+"|^\^.*\n|^; ModuleID.*', "", listing.text, flags=re.M).strip()


def after_passes(module: bytes, passes: str, *options: str) -> Listing:
    """With a name for each nameless global, so that it can be found again."""
    command = [*OPT, f"-passes=name-anon-globals,{passes}", *options, "-S"]
    try:
        return Listing(run(command, module, directx="dxil" in passes).decode(errors="replace"))
    except Crash:
        raise Skip("opt crashes on the input") from None


def compare_plain(before: bytes, original: Listing, exports: list[str]) -> Counts:
    args = ["--exports", ",".join(exports)] if exports else []
    narrow = "internalize" if exports else "no-op-module"
    by_name = llvm_liveness.reached_by_name(original, is_narrowed=bool(exports))
    public = f"-internalize-public-api-list={','.join([*exports, *by_name, *llvm_liveness.used(original)])}"
    narrowed, theirs = after_passes(before, narrow, public), after_passes(before, f"{narrow},globaldce", public)
    besides = llvm_liveness.kept_besides(narrowed, theirs.names, by_name)
    expected = dict(zip(original.globals, narrowed.globals.values(), strict=True))
    expected = {name: item for name, item in expected.items() if item.name in theirs.names | besides}

    after, ours = check_output(before, original, args, original.globals.keys() - expected.keys())
    for name in sorted(ours.names):
        item, wanted = ours.globals[name], expected[name]
        require(item.linkage == wanted.linkage, f"{args}: {name} has the linkage {item.linkage}, not {wanted.linkage}")
        comdats = [(one.comdat, of.comdats.get(one.comdat or "")) for one, of in ((item, ours), (wanted, narrowed))]
        require(comdats[0] == comdats[1], f"{args}: {name} has the comdat {comdats[0]}, not {comdats[1]}")
    counts: Counts = Counter({"comparisons": 1, "globals kept by an edge or root that opt lacks": len(besides)})
    # opt assembles a module's assembly text to write its symbol table, and LLVM's tests have nonsense there.
    if "module asm" not in original.text:
        by_opt = run([*OPT, f"-passes={narrow},globaldce", public], before)
        counts += Counter({"bytes from dxtrim": len(after), "bytes from opt": len(by_opt)})
    return counts


def check_shader(before: bytes, original: Listing) -> set[str]:
    """Returns the survivors."""
    interface = llvm_liveness.shader_interface(original)
    lists = {name for name, item in original.globals.items() if "appending" in item.linkage}
    live = llvm_liveness.live_from(original, interface | lists)
    _, ours = check_output(before, original, [], original.globals.keys() - live)

    uses = original.uses()
    listed = {member for name in lists for member in uses[name]}
    spared = reachable(interface | listed, llvm_liveness.comdat_edges(original))
    for name in filter(lambda name: ours.globals[name].has_body, ours.names):
        linkage, was = ours.globals[name].linkage, original.globals[name]
        wanted = was.linkage if name in interface | listed or was.is_local else ["internal"]
        require(linkage == wanted or (name in spared and linkage == was.linkage), f"{name} has the linkage {linkage}")
    return live


def compare_shader(before: bytes, original: Listing) -> Counts:
    """The rules that `check_shader` follows may differ from the DirectX back end's only as the manual says."""
    live = set(filter(is_named, check_shader(before, original)))
    theirs = after_passes(before, "dxil-finalize-linkage,globaldce").names & original.names
    extra = live - theirs - llvm_liveness.kept_besides(original, theirs & live)
    require(not extra, f"upstream removes {sorted(extra)[:5]}")

    def is_root_only_upstream(item: Global) -> bool:
        is_unmarked = item.is_export and '"hlsl.export"' in original.text
        return is_unmarked or (item.is_variable and not item.is_local) or bool({"weak", "weak_odr"} & set(item.linkage))

    their_roots = {name for name in theirs - live if is_root_only_upstream(original.globals[name])}
    missing = theirs - live - llvm_liveness.live_from(original, their_roots)
    require(not missing, f"upstream keeps {sorted(missing)[:5]}")
    return Counter({"shader comparisons": 1, "globals that only upstream's roots keep": len(theirs - live)})


def check_output(before: bytes, original: Listing, args: list[str], gone: set[str]) -> tuple[bytes, Listing]:
    """The trimmed module, once it and its re-encoded and nameless forms are seen to be the original less `gone`."""
    after = harness.trim(before, args)
    text.verify(after)
    ours = Listing(text.of_llvm(after))
    require_same_code(original, ours, gone)

    for option in ("--compact", "--compressible"):
        encoded = harness.trim(before, [*args, option])
        require(option != "--compact" or len(encoded) <= len(after), "--compact made it larger")
        require(canonical(Listing(text.of_llvm(encoded))) == canonical(ours), f"{args}: {option} changed the module")

    nameless = harness.trim(before, [*args, "--strip", "names"])
    text.verify(nameless)
    stripped = Listing(text.of_llvm(nameless))
    require_same_code(ours, stripped, renamed=True)
    lost = {name for name in ours.names - stripped.names if not ours.globals[name].is_local}
    require(not lost or "!dx.entryPoints" in ours.text, f"--strip names hid {sorted(lost)[:5]} from the linker")
    if "!DI" in ours.text or "llvm.dbg." in ours.text:
        check_without_debug_info(
            after, harness.trim(before, [*args, "--strip", "debug"]), "!dx.entryPoints" in ours.text
        )
    return after, ours


def check_without_debug_info(trimmed: bytes, stripped: bytes, is_dxil: bool) -> None:
    text.verify(stripped)
    ours = Listing(text.of_llvm(stripped))
    require(
        not re.search(r"^!\d+ = (distinct )?!DI|^ +#dbg_|call .*@llvm\.dbg\.", ours.text, re.M), "debug info is left"
    )
    theirs = Listing(run([*OPT, "-strip-debug", "-S"], trimmed).decode(errors="replace"))
    # opt adds a data layout, and leaves the debug nodes that other named metadata lists.
    theirs.header = Listing(text.of_llvm(trimmed)).header
    for rows in theirs.named_metadata.values():
        rows[:] = [row for row in rows if not re.match(r"(distinct )?!(Generic)?DI", theirs.entries.get(row, row))]
    if is_dxil:
        # As DXC does, dxtrim also takes out the flags that give the debug info's version.
        flags = theirs.named_metadata.get("llvm.module.flags", [])
        flags[:] = [flag for flag in flags if not re.search("(Dwarf|Debug Info) Version", theirs.entries[flag])]
    for listing in (ours, theirs):
        listing.globals = {name: item for name, item in listing.globals.items() if not name.startswith("llvm.dbg.")}
    require_same_code(theirs, ours)


def exportable(listing: Listing) -> list[str]:
    names = []
    unfit = {"internal", "private", "linkonce", "linkonce_odr", "appending"}
    everything = "\n".join(listing.names)
    for name, item in listing.globals.items():
        is_fit = item.is_definition and not set(item.linkage) & unfit
        # A plain name would also pick the mangled names that it is short for.
        is_short = any(start + name in everything for start in (str(len(name)), "?", "\x01"))
        if is_fit and not is_short and re.fullmatch(r"[\w.$]+", name):
            names.append(name)
    return names


def check_module(before: bytes, seed: str) -> Counts:
    try:
        # In this order, or llvm-dis would leave a file for each module of an input that has several.
        text.verify(before)
        listing = text.of_llvm(before)
    except Failure:
        raise Skip("LLVM rejects the input") from None
    original = Listing(listing)
    if re.search(r"^\^0 = ", listing, re.M) and not original.globals:
        raise Skip("a ThinLTO index is no module")
    if "3.7, the oldest supported" in harness.try_trim(before, ["--compact"])[1]:
        raise Skip("dxtrim refuses the input as older than LLVM 3.7")

    if "dx.entryPoints" in original.named_metadata:
        program = Program(original)
        check_output(before, original, [], original.globals.keys() - program.survivors(program.offered))
        return skipped("comparison: no upstream pass covers this shader")
    if llvm_liveness.marks_exports_twice(original):
        require("hlsl.export" in harness.try_trim(before, [])[1], "exports that are marked in two ways are not refused")
        return Counter({"inputs refused, as they must be": 1})
    if re.search(r'triple = "dxil', listing):
        return compare_shader(before, original)
    if re.search(r'"hlsl\.shader"|triple = "spirv.*vulkan', listing):
        check_shader(before, original)
        return skipped("comparison: no upstream pass covers this shader")

    counts = compare_plain(before, original, [])
    if names := exportable(original):
        rng = random.Random(seed)
        counts += compare_plain(before, original, rng.sample(names, rng.randint(1, min(len(names), 20))))
    return counts


def check(item: Path | int) -> Counts:
    if isinstance(item, int):
        return check_module(run(["llvm-as-22"], irgen.module(item).encode()), str(item))
    if item.suffix not in SOURCES:
        return check_module(item.read_bytes(), item.name)
    try:
        modules = [run([*command, item]) for command in SOURCES[item.suffix]]
    except Failure:
        raise Skip("the source does not build alone") from None
    return sum((check_module(module, item.name) for module in modules), Counter())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--random", type=int, default=0)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--every", type=int, default=1)
    args = parser.parse_args()
    files = [path for path in harness.files_under(args.paths) if path.suffix in (*SOURCES, ".bc", ".bc-g")]
    totals = harness.check_all(check, [*files[:: args.every], *range(args.seed, args.seed + args.random)])
    if totals["bytes from dxtrim"] > totals["bytes from opt"]:
        print("FAILED: the output is larger than opt's in total")
        totals["failed"] += 1
    harness.conclude(totals)


if __name__ == "__main__":
    main()
