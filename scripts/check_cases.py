#!/usr/bin/env python3
"""Judge dxtrim on the cases in testdata/, in each encoding, by DXC and LLVM.

usage: check_cases.py [FOLDER...]
"""

import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from judge import allowances, container, dxc, harness, promises, text
from judge.harness import Counts, require
from judge.listing import Listing, reachable
from judge.same_code import require_same_code

Case = dict[str, Any]

COMMON_KEYS = {"about", "built_with", "args", "error", "present", "absent"}
BITCODE_KEYS = COMMON_KEYS | {"dialect", "judge", "keeps", "removes", "internal"}
DXIL_KEYS = COMMON_KEYS | {"input_valid", "output_valid", "also"}


def check_also(key: str, expected: Any, before: bytes, after: bytes, said: str) -> None:
    """What the disassembly does not show."""
    old, new = container.parts(before), container.parts(after)
    match key:
        case "SFI0":
            require(new["SFI0"].hex() == expected, f"SFI0 is not {expected}")
        case "parts_unchanged":
            for tag in expected:
                require(new.get(tag) == old[tag], f"{tag} changed")
        case "parts_absent":
            for tag in expected:
                require(tag in old and tag not in new, f"{tag} is still there, or never was")
        case "should_mention":
            for word in expected:
                require(word in said, f"no warning names {word}")
        case "links":
            dxc.link(after, expected["profile"], [], expected["entry"])
        case "bindings":
            registers = container.Rdat(after).registers
            require(registers == expected, f"the registers are {registers}")
        case "subobjects_present":
            missing = set(expected) - container.Rdat(after).subobjects.keys()
            require(not missing, f"the subobjects {sorted(missing)} are gone")
        case "subobjects_absent":
            went = container.Rdat(before).subobjects.keys() - container.Rdat(after).subobjects.keys()
            require(went == set(expected), f"the subobjects that went are {sorted(went)}")
        case "associations":
            subobjects = container.Rdat(after).subobjects
            for name, exports in expected.items():
                found = subobjects[name].contents[1:] if name in subobjects else None
                require(found == exports, f"{name} associates {found}")
        case _:
            require(False, f"the case has the unknown key also.{key}")


def check_words(case: Case, original: str | None, trimmed: str) -> None:
    for words in case.get("present", []):
        require(words in trimmed, f"{words} is gone")
    for words in case.get("absent", []):
        require(words not in trimmed, f"{words} is still there")
    # Metadata has nulls only after a trim, so one word that the input lacks can still say something.
    absent = case.get("absent", [])
    require(original is None or not absent or any(words in original for words in absent), "nothing absent was there")


def check_dxil(name: str, case: Case, args: list[str], before: bytes, after: bytes) -> Counts:
    original = text.dxil_listing(before) if promises.is_readable(before) else None
    check_words(case, original.text if original else None, text.of_dxil(after))
    stays = set(allowances.STAYS.get(name, {}))
    if original and promises.NARROWING & set(args):
        # What a kept resource brings with it is for the case to say.
        stays |= {symbol for symbol in original.names if any(word in symbol for word in case["present"])}
    if before[:4] != b"DXBC":
        promises.check_program(before, after, args, None, stays)
        return Counter()
    counts = promises.check_container(before, after, args, stays=stays)
    require(case["input_valid"] or not promises.is_valid(before), "the input is valid after all")
    why = dxc.complaint(after)
    require(case["output_valid"] == (not why), f"the validator says of the output: {why or 'valid'}")
    return counts


def check_bitcode(case: Case, before: bytes, after: bytes) -> None:
    is_modern = case["dialect"] != "3.7"
    disassemble = text.of_llvm if is_modern or case.get("judge") == "llvm-dis-22" else text.of_dxil
    if case["dialect"] == "23":
        disassemble = text.of_llvm_23
    old, new = Listing(disassemble(before)), Listing(disassemble(after))
    require(new.names == set(case["keeps"]), f"kept or lost wrongly: {sorted(new.names ^ set(case['keeps']))}")
    require(old.names - new.names == set(case["removes"]), f"what went is {sorted(old.names - new.names)}")
    hidden = {name for name in new.names if new.globals[name].linkage != old.globals[name].linkage}
    require(hidden == set(case["internal"]), f"the linkage of {sorted(hidden)} changed")
    for name in hidden:
        require("internal" in new.globals[name].linkage, f"{name} is not internal")
    check_words(case, old.text, new.text)

    # No case can list a nameless global, so those stay that are visible or that a survivor uses.
    nameless = old.globals.keys() - old.names
    visible = {name for name in nameless if not old.globals[name].is_local and "--exports" not in case["args"]}
    uses = {name: used & nameless for name, used in old.uses().items()}
    gone = old.globals.keys() - reachable(new.names | visible, uses)
    require_same_code(old, new, gone, undebugged="ILDB" in promises.stripped(case["args"]))
    if case["dialect"] == "22":
        text.verify(after)


def check_case(folder: Path) -> Counts:
    case = json.loads((folder / "case.json").read_text())
    unknown = case.keys() - (BITCODE_KEYS if "dialect" in case else DXIL_KEYS)
    require(not unknown, f"the case has the unknown keys {sorted(unknown)}")
    before = next(path for path in (folder / "input.dxil", folder / "input.bc") if path.exists()).read_bytes()
    counts: Counts = Counter()
    for args in (case["args"], [*case["args"], "--compact"], [*case["args"], "--compressible"]):
        after, said = harness.try_trim(before, args)
        if case["error"]:
            require(
                after is None and case["error"].lower() in said.lower(), f"no refusal names {case['error']}: {said}"
            )
            continue
        after = harness.trim(before, args)
        if "dialect" in case:
            check_bitcode(case, before, after)
        else:
            counts |= check_dxil(folder.name, case, args, before, after)
        for key, expected in case.get("also", {}).items():
            check_also(key, expected, before, after, said)
    return counts


if __name__ == "__main__":
    files = harness.files_under(map(Path, sys.argv[1:] or [str(harness.ROOT / "testdata")]))
    harness.conclude(harness.check_all(check_case, [path.parent for path in files if path.name == "case.json"]))
