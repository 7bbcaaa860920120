#!/usr/bin/env python3
"""Judge dxtrim on the cases in testdata/, plain and with --compact, by DXC and LLVM.

usage: check_cases.py [FOLDER...]
"""

import json
import sys
from pathlib import Path
from typing import Any

from judge import container, dxc, harness, promises, text
from judge.harness import require

Case = dict[str, Any]


def check_extras(also: Case, before: bytes, after: bytes, said: str) -> None:
    """What the disassembly does not show."""
    old, new = container.parts(before), container.parts(after)
    require(also.get("SFI0") in (None, new.get("SFI0", b"").hex()), f"SFI0 is not {also.get('SFI0')}")
    for tag in also.get("parts_unchanged", []):
        require(new.get(tag) == old[tag], f"{tag} changed")
    for tag in also.get("parts_absent", []):
        require(tag not in new, f"{tag} is still there")
    for word in also.get("should_mention", []):
        require(word in said, f"no warning names {word}")
    if "links" in also:
        dxc.link(after, also["links"]["profile"], [], also["links"]["entry"])
    if "RDAT" in new:
        rdat = container.Rdat(after)
        require(also.get("bindings", rdat.registers) == rdat.registers, f"the registers are {rdat.registers}")
        complaint = f"the subobjects are {rdat.subobjects}"
        require(set(also.get("subobjects_present", [])) <= rdat.subobjects.keys(), complaint)
        require(not set(also.get("subobjects_absent", [])) & rdat.subobjects.keys(), complaint)
        require(also.get("associations", {}).items() <= rdat.subobjects.items(), complaint)


def check_dxil(case: Case, args: list[str], before: bytes, after: bytes) -> None:
    trimmed = text.of_dxil(after)
    for name in case["present"]:
        require(name in trimmed, f"{name} is gone")
    for name in case["absent"]:
        require(name not in trimmed, f"{name} is still there")
    if before[:4] != b"DXBC":
        text.require_same_code(text.of_dxil(before), trimmed)
        return
    promises.check_container(before, after, args)
    if case["output_valid"]:
        require(not (why := dxc.complaint(after)), f"not valid: {why}")


def check_bitcode(case: Case, before: bytes, after: bytes) -> None:
    is_modern = case["dialect"] != "3.7"
    disassemble = text.of_llvm if is_modern or case.get("judge") == "llvm-dis-22" else text.of_dxil
    if case["dialect"] == "23":
        disassemble = text.of_llvm_23
    trimmed = disassemble(after)
    found = text.symbols(trimmed)
    require(set(found) == set(case["keeps"]), f"kept or lost wrongly: {sorted(set(found) ^ set(case['keeps']))}")
    for name in case["internal"]:
        require(" internal " in found[name], f"{name} is not internal")
    for words in case.get("present", []):
        require(words in trimmed, f"{words} is gone")
    for words in case.get("absent", []):
        require(words not in trimmed, f"{words} is still there")
    text.require_same_code(disassemble(before), trimmed)
    if case["dialect"] == "22":
        text.verify(after)


def check_case(folder: Path) -> None:
    case = json.loads((folder / "case.json").read_text())
    before = next(path for path in (folder / "input.dxil", folder / "input.bc") if path.exists()).read_bytes()
    after, said = harness.try_trim(before, case["args"])
    if case["error"]:
        require(after is None and case["error"].lower() in said.lower(), f"no refusal names {case['error']}: {said}")
        return
    for args in (case["args"], [*case["args"], "--compact"]):
        after = harness.trim(before, args)
        if "dialect" in case:
            check_bitcode(case, before, after)
        else:
            check_dxil(case, args, before, after)
        if "also" in case:
            check_extras(case["also"], before, after, said)


if __name__ == "__main__":
    files = harness.files_under(map(Path, sys.argv[1:] or [str(harness.ROOT / "testdata")]))
    harness.conclude(harness.check_all(check_case, [path.parent for path in files if path.name == "case.json"]))
