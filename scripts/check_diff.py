#!/usr/bin/env python3
"""Compile a generated library twice, with one function made longer, and check what `dxtrim diff` says of that.

usage: check_diff.py
"""

import json
import re
import tempfile
from pathlib import Path

from judge import container, dxc, harness
from judge.harness import require, run

LONGER = "[loop] for (uint k = 0; k < 9; ++k) Extra[k] = sin(Extra[k + 1]) * cos(Extra[k + 2]);"


def check(seed: int) -> None:
    source = harness.generate("hlslgen.py", "rt", 12, seed).decode()
    entry = list(re.finditer(r"\[shader\([^{]*?void (\w+)\([^{]*\{", source))[seed]
    grown = f"RWBuffer<float> Extra : register(u9, space9);\n{source[: entry.end()]}{LONGER}{source[entry.end() :]}"
    old, new = (dxc.compile_hlsl(text.encode(), ["-T", "lib_6_6"]) for text in (source, grown))
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "old").write_bytes(old)
        Path(folder, "new").write_bytes(new)
        [shader] = json.loads(run([harness.DXTRIM, "diff", Path(folder, "old"), Path(folder, "new"), "--json"]))[
            "files"
        ]

    before, after = container.parts(old), container.parts(new)
    parts = {tag: len(after[tag]) - len(before[tag]) for tag in after if len(after[tag]) != len(before[tag])}
    require({part["name"]: part["change"] for part in shader["parts"] if part["change"]} == parts, "other parts grew")
    require(shader["change"] == len(new) - len(old) == sum(parts.values()), "the parts do not add up")
    [blocks] = (
        {block["name"]: block["change"] for block in part["blocks"]}
        for part in shader["parts"]
        if part["name"] == "DXIL"
    )
    require(sum(blocks.values()) == parts["DXIL"], "the blocks do not add up")
    require(
        sum(function["change"] for function in shader["functions"]) == blocks["function bodies"],
        "the functions do not add up",
    )
    require(shader["functions"][0]["name"].startswith(f"?{entry[1]}@"), "another function is named")
    require(
        shader["resources"] == {"added": [{"name": "Extra", "binding": "u9, space9"}], "removed": []}, "other resources"
    )


if __name__ == "__main__":
    harness.conclude(harness.check_all(check, range(4)))
