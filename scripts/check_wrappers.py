#!/usr/bin/env python3
"""Check that each shader in a header or a blob becomes what it would as a file, and that nothing else changes.

usage: check_wrappers.py PATH...

clang says what a header holds. Each header is also tried as people save it, and after clang-format.
"""

import re
import struct
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from judge import harness
from judge.harness import Counts, Skip, require, run

OPTIONS = (["--strip", "names,reflection,debug", "--compact"], ["--compressible"])
PRELUDE = """#include <stdint.h>
typedef uint8_t BYTE;
typedef uint32_t DWORD;
typedef struct { const void *code; uint32_t size; } D3D12_SHADER_BYTECODE;
#define const
"""
BGFX = (b"VSH\x0b", b"FSH\x0b", b"CSH\x0b")
#: From the first number of a list of them to its closing brace.
NUMBERS = re.compile(r"(?<=\{)\s*(?:0[xX][0-9a-fA-F]+|\d+)\s*,(?:\s|,|\w|//.*)*(?=\})")
LISTING = re.compile(r"#if 0\r?\n;.*?\n#endif\r?\n", re.DOTALL)


def upper_hex(text: str) -> str:
    return re.sub(r"\b0x([0-9a-f]+)", lambda number: "0x" + number[1].upper(), text)


def formatted(text: str) -> str:
    return run(["clang-format-22", "--style=LLVM"], text.encode()).decode()


SAVINGS: dict[str, tuple[Callable[[str], str], str]] = {
    "as it is": (str, "utf-8"),
    "CRLF": (lambda text: re.sub(r"\r?\n", "\r\n", text), "utf-8"),
    "a byte-order mark": (str, "utf-8-sig"),
    "UTF-16": (str, "utf-16"),
    "clang-format": (formatted, "utf-8"),
    "upper case": (upper_hex, "utf-8"),
    "a last comma": (lambda text: re.sub(r"(0x\w+)(\s*\})", r"\1,\2", text), "utf-8"),
    "no last comma": (lambda text: re.sub(r"(0x\w+|,\d+),(\s*(//.*\n)?\};)", r"\1 \2", text), "utf-8"),
}


def expected(data: bytes, args: list[str]) -> bytes:
    """A container, a blob or anything else, with each container in it trimmed by itself."""
    if data.startswith(b"DXBC"):
        return harness.trim(data, args)
    if data.startswith(BGFX) and b"DXBC" in data:
        at = 14
        for _ in range(struct.unpack_from("<H", data, 12)[0]):
            at += 1 + data[at] + 10
        end = at + 4 + struct.unpack_from("<I", data, at)[0]
        code = expected(data[at + 4 : end], args)
        return data[:at] + struct.pack("<I", len(code)) + code + data[end:]
    if data.startswith(b"NVSP"):
        blob, at = data[:4], 4
        while at < len(data):
            key_size, size = struct.unpack_from("<II", data, at)
            start = at + 8 + key_size
            code = expected(data[start : start + size], args)
            blob += struct.pack("<II", key_size, len(code)) + data[at + 8 : start] + code
            at = start + size
        return blob
    return data


def variables(text: str) -> dict[str, bytes]:
    """The bytes of each, with zeros for pointers."""
    with tempfile.TemporaryDirectory() as folder:
        compiled, data = Path(folder, "a.o"), Path(folder, "data")
        flags = [
            "-femit-all-decls",
            "-fno-zero-initialized-in-bss",
            "-fno-pic",
            "-trigraphs",
            "-Werror=excess-initializers",
        ]
        run(["clang-22", "-x", "c", "-c", *flags, "-", "-o", compiled], (PRELUDE + text).encode())
        run(["llvm-objcopy-22", "-O", "binary", "-j", ".data", compiled, data])
        symbols = [line.split() for line in run(["llvm-nm-22", "-P", compiled]).decode().splitlines()]
        whole = data.read_bytes()
    return {name: whole[int(at, 16) :][: int(size, 16)] for name, kind, at, size in symbols if kind in "dD"}


def outline(text: str) -> str:
    """All that must stay, which is all but listings, lists of numbers, and lengths."""
    return re.sub(r"\b\d{3,}\b", "N", NUMBERS.sub("", LISTING.sub("", text)))


def check_header(text: str, encoding: str, args: list[str]) -> None:
    after = harness.trim(text.encode(encoding), args)
    require(after.decode(encoding).encode(encoding) == after, "the encoding has changed")
    output = after.decode(encoding)
    old, new = variables(text), variables(output)
    wanted = {name: expected(data, args) for name, data in old.items()}
    for name, data in list(wanted.items()):
        if data != old[name]:
            require("\ntarget triple" not in output, "a listing has outlived its shader")
            stem = name.removesuffix("_data").replace("_code", "")
            for other in (
                other for other in old if other.replace("_code", "").startswith(stem) and len(old[other]) <= 16
            ):
                wanted[other] = old[other].replace(struct.pack("<I", len(old[name])), struct.pack("<I", len(data)))
    require(new == wanted, f"other bytes in {[name for name in wanted if new.get(name) != wanted[name]]}")
    require(outline(output) == outline(text), "something else has changed")
    require(set(re.findall(r"\r?\n", output)) <= set(re.findall(r"\r?\n", text)), "the line ends have changed")
    require(wanted != old or output == text, "it has changed with nothing to do")


def check(path: Path) -> Counts:
    data = path.read_bytes()
    if data.startswith((*BGFX, b"NVSP", b"DXBC")):
        for args in ([], *OPTIONS):
            require(harness.trim(data, args) == expected(data, args), f"other bytes under {args}")
        return Counter(blobs=1)
    if not re.search(rb"\{\s*(0x44,\s*0x58|0x43425844|68,\s*88|78,\s*86|0x[45][36], 0x53, 0x48)", data):
        require(harness.try_trim(data, [])[0] is None, "it was taken for a shader")
        raise Skip("it holds no shader")
    text = data.decode()
    for args in ([], OPTIONS[1]):
        check_header(text, "utf-8", args)
    for name, (change, encoding) in SAVINGS.items():
        try:
            check_header(change(text), encoding, OPTIONS[0])
        except harness.Failure as why:
            raise harness.Failure(f"with {name}: {why}") from why
    return Counter(headers=1)


if __name__ == "__main__":
    harness.conclude(harness.check_all(check, harness.files_under(map(Path, sys.argv[1:]))))
