"""Disassembly and verification, by LLVM and DXC."""

import functools
import subprocess

from . import container, dxc
from .harness import require, run
from .listing import Listing


def of_llvm(data: bytes) -> str:
    return run(["llvm-dis-22", "-", "-o", "-"], data).decode(errors="replace")


def of_llvm_23(data: bytes) -> str:
    """No package has LLVM 23's llvm-dis, but its clang reads, verifies and prints bitcode too."""
    command = ["clang-23", "-cc1", "-x", "ir", "-emit-llvm", "-disable-llvm-passes", "-w", "-", "-o", "-"]
    return run(command, data).decode(errors="replace")


def verify(data: bytes) -> None:
    """LLVM drops broken debug info with only a warning, so anything that the verifier says is a failure."""
    # opt takes anything else for text, and no text at all for an empty module.
    require(data.startswith((b"BC\xc0\xde", b"\xde\xc0\x17\x0b")), "does not verify: it is no bitcode")
    done = subprocess.run(["opt-22", "-passes=verify", "-disable-output"], input=data, capture_output=True, check=False)
    said = done.stderr.decode(errors="replace")
    require(done.returncode == 0 and "invalid debug info" not in said, f"does not verify: {said[:300]}")


def of_dxil(data: bytes, part: str = "DXIL") -> str:
    """Without the comments that DXC derives from the metadata."""
    text = dxc.disassemble(container.bitcode(container.parts(data)[part]) if data[:4] == b"DXBC" else data)
    return "\n".join(line for line in text.splitlines() if not line.startswith(";") or line.startswith("; <label>"))


@functools.lru_cache(maxsize=16)
def dxil_listing(data: bytes, part: str = "DXIL") -> Listing:
    return Listing(of_dxil(data, part))
