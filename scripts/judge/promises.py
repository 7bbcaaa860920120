"""What must hold for every DXIL container, whatever was asked."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise

from . import container, dxc, text
from .harness import require

PARTS = {"reflection": "STAT", "debug": "ILDB", "debug-name": "ILDN", "root-signature": "RTS0", "private": "PRIV"}


def stripped(args: Sequence[str]) -> set[str]:
    words = ",".join(value for flag, value in pairwise(args) if flag == "--strip").split(",")
    return {PARTS.get(word, word) for word in words if word}


def check_container(before: bytes, after: bytes, args: Sequence[str]) -> bool:
    """Returns whether the input was valid, in which case so is the output."""
    old, new, gone = container.parts(before), container.parts(after), stripped(args)
    digest = "signed" if "--sign" in args else container.signature(before)
    require(container.signature(after) == digest, f"the digest became {container.signature(after)}")
    require(list(new) == [tag for tag in old if tag not in gone], f"the parts became {list(new)}")
    try:
        original = text.of_dxil(before)
    except dxc.DxcError:
        return False
    trimmed = text.of_dxil(after)
    if "names" not in gone:
        text.require_same_code(original, trimmed)
        removed = text.symbols(original).keys() - text.symbols(trimmed).keys()
        if "HASH" in old and removed and "--keep-hash" not in args:
            fresh = hashlib.md5(container.bitcode(new["DXIL"])).digest()
            require(new["HASH"] == bytes(4) + fresh, "HASH is not that of the new program")
        for part in {"STAT", "ILDB"} & new.keys():
            copy = text.of_dxil(after, part)
            expected = text.symbols(text.of_dxil(before, part)).keys() - removed
            difference = {name for name in expected ^ text.symbols(copy).keys() if not name.startswith("llvm.dbg.")}
            require(not difference, f"{part} did not lose what the program lost: {sorted(difference)[:3]}")
            text.require_same_code(text.of_dxil(before, part), copy)
    if dxc.reflects(before) and ("STAT" in new or "STAT" not in old):
        require(dxc.reflects(after), "reflection no longer loads")
    if dxc.complaint(before):
        return False
    require(not (why := dxc.complaint(after)), f"no longer valid after {' '.join(args)}: {why}")
    return True
