#!/usr/bin/env python3
"""Check that ten times the input costs at most fifteen times the time and memory, on every shape of scale.py.

usage: check_growth.py [--size N] [--answers-only]

dxtrim runs as on Windows, with a 1 MB stack, and under a 2 GB cap. --answers-only checks the survivors and the memory
but not the time, which needs an idle machine.
"""

import argparse
import json
import re
import statistics
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import scale
from judge import harness
from judge.harness import DXTRIM, Failure, require, run

LIMITED = ["prlimit", f"--stack={1 << 20}", f"--as={2 << 30}"]
# LLVM itself recurses on several shapes, and its verifier is quadratic on one.
ASSEMBLE = ["prlimit", "--stack=unlimited", "llvm-as-22", "-disable-verify"]
DISASSEMBLE = ["prlimit", "--stack=unlimited", "llvm-dis-22"]
MOST_GROWTH = 15


class Cost(NamedTuple):
    milliseconds: float
    megabytes: float


def cost(source: Path, args: list[str]) -> Cost:
    command = ["time", "-f", "%M", "-o", source.with_suffix(".peak"), *LIMITED, DXTRIM, source, "--dry-run", *args]
    times = []
    for _ in range(5):
        start = time.perf_counter()
        run(command)
        times.append(1000 * (time.perf_counter() - start))
    megabytes = int(source.with_suffix(".peak").read_text()) / 1024
    return Cost(statistics.median(times), megabytes)


def build(shape: str, size: int, folder: Path) -> Path:
    """The shape's bitcode, once dxtrim has reported exactly its dead globals as removed."""
    text, source = harness.generate("scale.py", shape, size), folder / f"{size}.bc"
    source.write_bytes(run(ASSEMBLE, text))
    removed = json.loads(run([*LIMITED, DXTRIM, source, "--dry-run", "--json"]))["files"][0]["removed"]
    dead = {word.split("(")[0].strip(",")[1:] for word in text.decode().split() if word.startswith("@dead")}
    require(dead, "the shape has nothing dead")
    require({name for names in removed.values() for name in names} == dead, "the wrong globals were reported")
    return source


def check_survivors(source: Path) -> None:
    """The report is only dxtrim's word, so LLVM reads the output too."""
    output = run([*LIMITED, DXTRIM, source, "-o", "-"])
    before, after = (
        set(re.findall(rb"^(?:define [^@]*)?@([\w.]+)", run(DISASSEMBLE, module), re.M))
        for module in (source.read_bytes(), output)
    )
    require(after == {name for name in before if not name.startswith(b"dead")}, "the wrong globals survive")


def check(shape: str, size: int, judges_time: bool) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sources = [build(shape, count, Path(folder)) for count in (size // 10, size)]
        check_survivors(sources[0])
        for args in ([], ["--compact", "--strip", "names"]):
            small, large = (cost(source, args) for source in sources)
            slower, bigger = large.milliseconds / small.milliseconds, large.megabytes / small.megabytes
            print(
                f"{shape:18}{sources[1].stat().st_size / 2**20:5.1f} MB in {'compact' if args else 'plain':8}"
                f"{large.milliseconds:6.0f} ms ({slower:4.1f}x){large.megabytes:6.0f} MB ({bigger:4.1f}x)"
            )
            require(bigger <= MOST_GROWTH and (slower <= MOST_GROWTH or not judges_time), "it grows too fast")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=200_000)
    parser.add_argument("--answers-only", action="store_true")
    args = parser.parse_args()
    totals: harness.Counts = Counter()
    # One at a time, so that they do not slow each other.
    for shape in scale.SHAPES:
        try:
            check(shape, args.size, not args.answers_only)
            totals["passed"] += 1
        except Failure as why:
            print(f"FAILED {shape}: {why}")
            totals["failed"] += 1
    harness.conclude(totals)


if __name__ == "__main__":
    main()
