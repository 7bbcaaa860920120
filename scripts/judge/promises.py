"""What must hold for every DXIL container, whatever was asked."""

import functools
import hashlib
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

from . import container, dxc, text
from .dxil_liveness import Program
from .harness import Counts, Failure, dxc_answer, require, skipped
from .listing import globals_in, is_named, reachable
from .same_code import require_same_code

WORDS = {"reflection": "STAT", "debug": "ILDB", "debug-name": "ILDN", "root-signature": "RTS0", "private": "PRIV"}
#: The parts that hold a module, and those that follow from the program.
MODULES = ("DXIL", "STAT", "ILDB")
DERIVED = ("SFI0", "RDAT", "PSV0", "HASH", "ILDN")
NARROWING = {"--exports", "--exclude", "--shaders-only", "--keep"}


def stripped(args: Sequence[str]) -> set[str]:
    words = ",".join(value for flag, value in pairwise(args) if flag == "--strip").split(",")
    return {WORDS.get(word, word) for word in words if word}


@functools.cache
def is_readable(data: bytes, part: str = "DXIL") -> bool:
    return dxc_answer(lambda: bool(text.of_dxil(data, part))) is not None


@functools.cache
def is_valid(data: bytes) -> bool:
    return bool(dxc_answer(lambda: not dxc.complaint(data)))


@functools.cache
def reflects(data: bytes) -> bool:
    return bool(dxc_answer(lambda: dxc.reflects(data)))


def check_container(
    before: bytes, after: bytes, args: Sequence[str], roots: Collection[str] | None = None, stays: Collection[str] = ()
) -> Counts:
    """`roots` is what `args` selects, if the caller knows. `stays` is what an allowance or a case keeps besides."""
    check_framing(before, after, args)
    if not is_readable(before):
        return skipped("DXC cannot read the input")
    removed = check_program(before, after, args, roots, stays)
    check_derived_parts(before, after, args, removed)
    counts: Counts = Counter()
    for part in sorted({"STAT", "ILDB"} & container.parts(after).keys()):
        counts += check_companion(before, after, args, part, removed)

    if "STAT" in container.parts(after) or "STAT" not in container.parts(before):
        if reflects(before):
            require(dxc.reflects(after), "reflection no longer loads")
        else:
            counts += skipped("reflection: DXC cannot load the input's")
    if not is_valid(before):
        return counts + skipped("validation: DXC rejects the input")
    require(not (why := dxc.complaint(after)), f"no longer valid after {' '.join(args)}: {why}")
    return counts + Counter({"outputs validated": 1})


def check_framing(before: bytes, after: bytes, args: Sequence[str]) -> None:
    old, new, gone = container.parts(before), container.parts(after), stripped(args)
    digest = "signed" if "--sign" in args else container.signature(before)
    require(container.signature(after) == digest, f"the digest became {container.signature(after)}")
    has_private_pdb = old.get("PRIV", b"").startswith(b"Microsoft C/C++ MSF")
    if "ILDB" in gone:
        gone |= {"SRCI", "PRIV"} if has_private_pdb else {"SRCI"}
    require(list(new) == [tag for tag in old if tag not in gone], f"the parts became {list(new)}")
    # check_pdb.py looks after a PDB that follows the program.
    follows = {"PRIV"} if has_private_pdb and old.get("HASH") != new.get("HASH") else set()
    for tag in new.keys() - {*MODULES, *DERIVED, *follows}:
        require(new[tag] == old[tag], f"{tag} changed")


def check_program(
    before: bytes, after: bytes, args: Sequence[str], roots: Collection[str] | None, stays: Collection[str]
) -> set[str]:
    """Returns the globals that went."""
    old, new, words = Program(text.dxil_listing(before)), Program(text.dxil_listing(after)), stripped(args)
    if roots is None and NARROWING & set(args):
        roots = new.entries.keys() | {name for name, item in new.listing.globals.items() if item.is_export}
    roots = old.offered if roots is None else roots
    binds_by_row = before[:4] == b"DXBC" and "PSV0" in container.parts(before)
    if not NARROWING & set(args):
        needless = set(stays) & old.survivors(roots, binds_by_row=binds_by_row)
        require(not needless, f"{sorted(needless)} need no allowance to stay")
    removed = old.listing.globals.keys() - old.survivors([*roots, *stays], binds_by_row=binds_by_row)
    same = require_same_code(old.listing, new.listing, removed, renamed="names" in words, undebugged="ILDB" in words)

    require(new.entries.keys() == old.entries.keys() - removed, f"the entries became {sorted(new.entries)}")
    for name, entry in new.entries.items():
        was = old.entries[name]
        same.check(f"the entry {name}", f"{was.signatures} {was.properties}", f"{entry.signatures} {entry.properties}")
    for name in roots:
        require(new.listing.globals[name].linkage == old.listing.globals[name].linkage, f"{name} is no longer offered")
    if old.is_library:
        extra = new.offered - {*roots, *new.entries, *new.patch_functions.values()}
        extra -= {name for item, uses in new.uses.items() if item.startswith("llvm.") for name in uses}
        require(not extra, f"{sorted(extra)} should have become internal")
    return removed


def check_derived_parts(before: bytes, after: bytes, args: Sequence[str], removed: set[str]) -> None:
    old, new = container.parts(before), container.parts(after)
    if "ILDB" in stripped(args):
        removed = removed | {name for name in text.dxil_listing(before).globals if name.startswith("llvm.dbg.")}
    if "--keep-hash" in args or not (removed or NARROWING & set(args) or changes_linkage(before, after)):
        for tag in new.keys() & {"HASH", "ILDN"}:
            require(new[tag] == old[tag], f"{tag} changed although the program did not")
    elif "HASH" in new and (removed or new["HASH"] != old["HASH"]):
        fresh = hashlib.md5(container.bitcode(new["DXIL"])).digest()
        require(new["HASH"] == bytes(4) + fresh, "HASH is not that of the new program")
    if not removed:
        for tag in new.keys() & {"SFI0", "PSV0"}:
            require(new[tag] == old[tag], f"{tag} changed although nothing went")
    if "SFI0" in new:
        require(not container.features(after) & ~container.features(before), "SFI0 gained a feature")
    if "RDAT" in new:
        check_runtime_data(container.Rdat(before), container.Rdat(after), args, removed)


def changes_linkage(before: bytes, after: bytes) -> bool:
    old, new = (
        [item.linkage for item in text.dxil_listing(data).globals.values() if not item.name.startswith("llvm.dbg.")]
        for data in (before, after)
    )
    return old != new


def check_runtime_data(old: container.Rdat, new: container.Rdat, args: Sequence[str], removed: set[str]) -> None:
    """The validator holds RDAT against the new module only, and takes the subobjects on trust."""
    if "names" not in stripped(args):
        require(new.functions.keys() == old.functions.keys() - removed, f"RDAT lists {sorted(new.functions)}")
    moved = [resource for resource in new.resources if resource not in old.resources]
    require(not moved, f"a resource moved: {moved}")
    if not NARROWING & set(args):
        require(new.subobjects == old.subobjects, "the subobjects changed although nothing was narrowed")
    for name, subobject in new.subobjects.items():
        require(name in old.subobjects, f"the subobject {name} is new")
        original = old.subobjects[name]
        if subobject.kind != container.ASSOCIATION:
            require(subobject == original, f"the subobject {name} changed")
            continue
        subject, *exports = subobject.contents
        require(subject == original.contents[0], f"{name} associates another subobject")
        require(subject in new.subobjects or subject not in old.subobjects, f"{name} associates what is gone")
        require(exports or not original.contents[1:], f"{name} became a default association")


def check_companion(before: bytes, after: bytes, args: Sequence[str], part: str, removed: set[str]) -> Counts:
    """STAT and ILDB lose what the program lost, and with it the nameless and debug intrinsics that only it used."""
    if not is_readable(before, part):
        return skipped(f"{part}: DXC cannot read the input's")
    old = text.dxil_listing(before, part)
    followers = {name for name in old.globals if removed and (not is_named(name) or name.startswith("llvm.dbg."))}
    staying = old.globals.keys() - removed - followers
    named_by = {name: set(globals_in(item.text)) & followers for name, item in old.globals.items()}
    gone = old.globals.keys() - reachable(staying, named_by)
    try:
        require_same_code(
            old, text.dxil_listing(after, part), gone, renamed="names" in stripped(args), keeps_labels=True
        )
    except (Failure, dxc.DxcError) as why:
        raise Failure(f"{part} does not follow the program: {why}") from why
    return Counter()
