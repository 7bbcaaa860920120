"""Disassembly, and comparing it without what renumbering may change."""

import re
import subprocess

from . import container, dxc
from .harness import require, run

NAME = r'@("[^"]*"|[-\w$.]+)'
LINKAGE = (
    r"\b(private|internal|external|common|appending|linkonce_odr|linkonce|weak_odr|weak|available_externally"
    r"|hidden|protected|dso_local|dllexport) "
)


def of_llvm(data: bytes) -> str:
    return run(["llvm-dis-22", "-", "-o", "-"], data).decode(errors="replace")


def of_llvm_23(data: bytes) -> str:
    """No package has LLVM 23's llvm-dis, but its clang reads, verifies and prints bitcode too."""
    command = ["clang-23", "-cc1", "-x", "ir", "-emit-llvm", "-disable-llvm-passes", "-w", "-", "-o", "-"]
    return run(command, data).decode(errors="replace")


def verify(data: bytes) -> None:
    """LLVM drops broken debug info with only a warning, so anything that the verifier says is a failure."""
    done = subprocess.run(["opt-22", "-passes=verify", "-disable-output"], input=data, capture_output=True, check=False)
    said = done.stderr.decode(errors="replace")
    require(done.returncode == 0 and "invalid debug info" not in said, f"does not verify: {said[:300]}")


def of_dxil(data: bytes, part: str = "DXIL") -> str:
    text = dxc.disassemble(container.bitcode(container.parts(data)[part]) if data[:4] == b"DXBC" else data)
    return "\n".join(line for line in text.splitlines() if not line.startswith(";"))


def unescaped(name: str) -> str:
    escaped = name.strip('"').encode().replace(b"\\\\", b"\\5C")
    raw = re.sub(rb"\\([0-9A-F]{2})", lambda code: bytes.fromhex(code[1].decode()), escaped)
    return raw.decode(errors="replace")


def symbols(text: str) -> dict[str, str]:
    """Each named global's first line."""
    heads = re.finditer(rf"^(?:(?:define|declare)[^@\n]*)?{NAME}.*", text, re.M)
    found = {unescaped(head[1]): head[0] for head in heads if not head[1].isdigit()}
    # LLVM 22 declares these itself, by mistake, whenever it upgrades an older lifetime intrinsic.
    return {name: head for name, head in found.items() if not re.fullmatch(r"llvm\.lifetime\.\w+\.i64", name)}


def definitions(text: str) -> dict[str, str]:
    """Each named function's body and variable's initializer."""
    groups = dict(re.findall(r"^attributes (#\d+) = (.*)", text, re.M))
    numbered = r"([!@%])\d+" if re.search(r"^%\d+ = type", text, re.M) else r"([!@])\d+"
    found = {}
    for match in re.finditer(rf"^define[^@\n]*{NAME}.*?^}}|^{NAME} = [^\n]*", text, re.M | re.S):
        lines = [line for line in match[0].splitlines() if not re.search(r"#dbg_|@llvm\.dbg\.", line)]
        lines[0] = re.sub(r",? comdat(\([^)]*\))?", "", re.sub(LINKAGE, "", lines[0]))
        body = re.sub(r" *; preds = .*", "", "\n".join(lines))
        body = re.sub(r"#\d+", lambda group: groups.get(group[0], group[0]), body)
        name = (match[1] or match[2]).strip('"')
        if not name.isdigit() and not name.startswith("llvm."):
            # An unnamed struct inside a target type is printed as its address.
            found[name] = re.sub(numbered, r"\1N", re.sub(r'%"type 0x\w+"', "%N", body))
    return found


def require_same_code(before: str, after: str) -> None:
    old = definitions(before)
    for name, body in definitions(after).items():
        require(old.get(name) == body, f"the definition of {name} changed")
