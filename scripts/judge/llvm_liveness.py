"""The edges and roots of docs/liveness.md that LLVM's own passes lack, worked out from a disassembly."""

import functools
import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from .harness import require, run
from .listing import DEBUG_LINE, NAME, Edges, Listing, globals_in, is_named, reachable, unescaped


def extra_edges(listing: Listing) -> Edges:
    """What a block address, `!associated`, `!implicit.ref` or a call's metadata argument names."""
    edges: Edges = {}
    for name, item in listing.globals.items():
        code = DEBUG_LINE.sub("", item.text)
        operands = re.findall(rf"blockaddress\((@{NAME})", code)
        operands += re.findall(r"!(?:associated|implicit\.ref) (!\d+)", code)
        for rest in re.findall(r"[( ]metadata (?=(.*))", code):
            operands.append(first_argument(rest))
        edges[name] = listing.globals_under(" ".join(operands))
    return edges


def first_argument(arguments: str) -> str:
    depth = 0
    for piece in re.finditer(r'"[^"]*"|.', arguments):
        if piece[0] in ",)" and depth == 0:
            return arguments[: piece.start()]
        depth += (piece[0] in "([{<") - (piece[0] in ")]}>")
    return arguments


def comdat_of(listing: Listing, name: str) -> str | None:
    """An alias is in the comdat of the object behind it."""
    while listing.globals[name].is_alias:
        behind = globals_in(listing.globals[name].text)[1:]
        if not behind:
            return None
        name = behind[0]
    return listing.globals[name].comdat


def comdat_edges(listing: Listing) -> Edges:
    members: Edges = defaultdict(set)
    comdats = {name: comdat for name in listing.globals if (comdat := comdat_of(listing, name)) is not None}
    for name, comdat in comdats.items():
        members[comdat].add(name)
    return {name: members[comdat] for name, comdat in comdats.items()}


def live_from(listing: Listing, roots: set[str]) -> set[str]:
    return reachable(roots, listing.uses(), extra_edges(listing), comdat_edges(listing))


def kept_besides(listing: Listing, survivors: set[str], roots: Collection[str] = ()) -> set[str]:
    """What dxtrim keeps on top of LLVM's `survivors`: just what their extra edges and its extra `roots` lead to."""
    edges = extra_edges(listing)
    targets = {target for name in survivors for target in edges[name]}
    return live_from(listing, {*targets, *roots} - survivors) - survivors


@functools.cache
def runtime_calls() -> set[str]:
    """The functions that LLVM's code generators may call, from the table in its headers."""
    headers = Path(run(["llvm-config-22", "--includedir"]).decode().strip())
    source = (headers / "llvm/IR/RuntimeLibcalls.inc").read_text()
    names = set(re.findall(r'^  "(.+)\\0"$', source.partition("ImplNameTableStorage[] =")[2].partition(";")[0], re.M))
    require("memcpy" in names, "LLVM's table of runtime calls has moved")
    return names


def reached_by_name(listing: Listing, is_narrowed: bool) -> set[str]:
    """The definitions that module-level assembly names and, in a narrowed module, the visible runtime calls."""
    assembly = [unescaped(line.removeprefix("module asm ")) for line in listing.header if line.startswith("module asm")]
    words = {word for line in assembly if not re.match(r"\s*(#|//)", line) for word in re.findall(r"[\w.]+", line)}
    return {
        name
        for name, item in listing.globals.items()
        if item.is_definition and (name in words or (is_narrowed and not item.is_local and name in runtime_calls()))
    }


def used(listing: Listing) -> set[str]:
    """The members of `llvm.used`. LTO spares their comdats too, which opt does only if they are named to it."""
    return set(filter(is_named, listing.uses().get("llvm.used", ())))


def shader_interface(listing: Listing) -> set[str]:
    """The entries and exports of HLSL before the back end."""
    functions = [name for name, item in listing.globals.items() if item.has_body]
    entries = {name for name in functions if listing.has_attribute(name, "hlsl.shader")}
    marked = {name for name in functions if listing.has_attribute(name, "hlsl.export")}
    if marked:
        return entries | {name for name in marked if not listing.globals[name].is_local}
    return entries | {name for name in functions if listing.globals[name].is_export}


def marks_exports_twice(listing: Listing) -> bool:
    """Whether `hlsl.export` marks some exports, and only the hiding of other functions marks others."""
    functions = [item for item in listing.globals.values() if item.has_body]
    is_marked = any(listing.has_attribute(item.name, "hlsl.export") for item in functions)
    unmarked = {item.name for item in functions if item.is_export} - shader_interface(listing)
    return is_marked and bool(unmarked) and any("hidden" in item.linkage for item in functions)
