"""Ways to make dxtrim's output wrong on purpose, each while leaving as much as it can right."""

import hashlib
import re
import struct
from collections.abc import Callable, Sequence
from typing import NamedTuple

from . import container, dxc, harness, text
from .harness import run

_honest_trim = harness.try_trim


class Run(NamedTuple):
    before: bytes
    args: list[str]
    #: What dxtrim made of them.
    after: bytes


#: Gives the output in dxtrim's place, or None for a refusal.
Sabotage = Callable[[Run], bytes | None]


def install(sabotage: Sabotage, word: str) -> None:
    """From now on, in this process, spoils each run that has `word` among its arguments."""
    spoilt: set[bytes | None] = set()

    def try_trim(data: bytes, args: Sequence[str]) -> tuple[bytes | None, str]:
        # Otherwise the second run would give every sabotage away.
        if data in spoilt:
            return data, ""
        after, said = _honest_trim(data, args)
        if after is not None and word in " ".join(args):
            after = sabotage(Run(data, list(args), after))
            spoilt.add(after if after != data else None)
        return after, said

    harness.try_trim = try_trim


def adding(*words: str) -> Sabotage:
    """As if the command line had these words too."""
    return lambda honest: _honest_trim(honest.before, [*honest.args, *words])[0]


def instead(*words: str) -> Sabotage:
    """As if the command line had only these words."""
    return lambda honest: _honest_trim(honest.before, words)[0]


def editing_llvm(pattern: str, replacement: str) -> Sabotage:
    def sabotage(honest: Run) -> bytes:
        edited, count = re.subn(pattern, replacement, text.of_llvm(honest.after), flags=re.M)
        return run(["llvm-as-22", "-disable-verify"], edited.encode()) if count else honest.after

    return sabotage


def signed(parts: dict[str, bytes]) -> bytes:
    offsets, contents = [], b""
    start = 32 + 4 * len(parts)
    for tag, data in parts.items():
        offsets.append(start + len(contents))
        contents += struct.pack("<4sI", tag.encode(), len(data)) + data
    rest = struct.pack(f"<3I{len(parts)}I", 1, start + len(contents), len(parts), *offsets) + contents
    return b"DXBC" + container.retail_digest(bytes(20) + rest) + rest


def changing_part(tag: str, change: Callable[[bytes], bytes]) -> Sabotage:
    def sabotage(honest: Run) -> bytes:
        parts = container.parts(honest.after)
        return signed(parts | {tag: change(parts[tag])})

    return sabotage


def flipping(tag: str, offset: int) -> Sabotage:
    return changing_part(tag, lambda data: data[:offset] + bytes([data[offset] ^ 1]) + data[offset + 1 :])


def stale(tag: str) -> Sabotage:
    """The part is copied from the input."""
    return lambda honest: signed(container.parts(honest.after) | {tag: container.parts(honest.before)[tag]})


def dropping(tag: str) -> Sabotage:
    return lambda honest: signed({other: data for other, data in container.parts(honest.after).items() if other != tag})


def editing_dxil(pattern: str, replacement: str) -> Sabotage:
    def sabotage(honest: Run) -> bytes:
        edited, count = re.subn(pattern, replacement, text.of_dxil(honest.after), flags=re.M)
        if not count:
            return honest.after
        parts, bitcode = container.parts(honest.after), dxc.to_bitcode(edited.encode())
        header = bytearray(parts["DXIL"][:24])
        struct.pack_into("<I", header, 4, 6 + len(bitcode) // 4)
        struct.pack_into("<I", header, 20, len(bitcode))
        parts["DXIL"] = bytes(header) + bitcode
        if parts.get("HASH") != container.parts(honest.before).get("HASH"):
            parts["HASH"] = bytes(4) + hashlib.md5(bitcode).digest()
        return signed(parts)

    return sabotage
