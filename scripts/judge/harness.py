"""What every check shares: running dxtrim and other tools, and counting passes, skips and failures."""

import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import dxc

ROOT = Path(__file__).resolve().parent.parent.parent
DXTRIM = os.environ.get("DXTRIM", str(ROOT / "target/release/dxtrim"))
#: Where clang-directx.sh has put the DirectX back end and LLVM's tests.
DIRECTX = Path(os.environ.get("DXTRIM_DIRECTX", Path.home() / ".cache/dxtrim/directx"))
#: By script and reason: how many skips a run is to have.
PINNED = tomllib.loads(Path(os.environ["DXTRIM_SKIPS"]).read_text()) if "DXTRIM_SKIPS" in os.environ else {}
SKIPPED = "skipped: "

Item = TypeVar("Item")
Result = TypeVar("Result")
Counts = Counter[str]


class Failure(Exception):
    pass


class Crash(Failure):
    """A process ended without an answer, as DXC and LLVM do on some input."""


class Skip(Exception):
    """Nothing about this item can be judged, for the reason given."""


def skipped(reason: str, count: int = 1) -> Counts:
    """Counts a part of an item's check that cannot be made."""
    return Counter({SKIPPED + reason: count})


def require(holds: object, why: str) -> None:
    if not holds:
        raise Failure(why)


def run(command: Sequence[object], data: bytes = b"", directx: bool = False) -> bytes:
    """A tool's standard output. A tool that is missing or fails is a failure, never a skip."""
    env = {**os.environ, "LD_PRELOAD": str(DIRECTX / "libdirectx.so")} if directx else None
    done = subprocess.run([str(word) for word in command], input=data, capture_output=True, env=env, check=False)
    if done.returncode != 0:
        kind = Crash if done.returncode < 0 else Failure
        raise kind(f"{command[0]}: {done.stderr[:300].decode(errors='replace')}")
    return done.stdout


def generate(script: str, *args: object) -> bytes:
    return run([sys.executable, ROOT / "scripts" / script, *args])


def wheel() -> Path:
    """Builds the wheel, and returns a folder that has only that."""
    folder = ROOT / "target/wheel"
    shutil.rmtree(folder, ignore_errors=True)
    run([sys.executable, "-m", "pip", "wheel", "-q", ROOT, "-w", folder])
    return folder


def blocks(page: str, language: str) -> list[str]:
    """The code blocks of a page of the manual."""
    return re.findall(f"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def try_trim(data: bytes, args: Sequence[str]) -> tuple[bytes | None, str]:
    """The output, or None after a clean refusal; and what was said on standard error."""
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "in"), Path(folder, "out")
        source.write_bytes(data)
        command = [DXTRIM, str(source), "-o", str(target), *args]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60, check=False)
        require(done.returncode in (0, 2), f"exit status {done.returncode}: {done.stderr[:200]}")
        require(target.exists() == (done.returncode == 0), "the exit status disagrees with the output file")
        return (target.read_bytes() if target.exists() else None), done.stderr


def trim(data: bytes, args: Sequence[str]) -> bytes:
    """The output, which a second run must leave as it is."""
    once, said = try_trim(data, args)
    if once is None:
        raise Failure(f"refused {' '.join(args)}: {said[:300]}")
    twice, said = try_trim(once, args)
    require(twice == once, f"a second run with {' '.join(args)} changes the output: {said[:200]}")
    return once


def apart(job: Callable[[], Result], quiet: bool = True) -> Result:
    """What `job` returns or raises, from a process of its own in case DXC crashes."""
    sys.stdout.flush()
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            if quiet:
                os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            try:
                answer = pickle.dumps((job(), None))
            except Exception as error:
                error.add_note(traceback.format_exc())
                answer = pickle.dumps((None, error))
            sys.stdout.flush()
            with open(writing, "wb") as pipe:
                pipe.write(answer)
        finally:
            os._exit(0)
    os.close(writing)
    with open(reading, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if not answer:
        raise Crash(f"the judge crashed, with status {status}")
    result: Result
    result, raised = pickle.loads(answer)
    if raised:
        raise raised
    return result


def dxc_answer(job: Callable[[], Result]) -> Result | None:
    """What `job` returns, or None if DXC refuses or crashes. Any other error is the caller's."""
    try:
        return apart(job)
    except (Crash, dxc.DxcError):
        return None


def attempt(check: Callable[[Item], Counts | None], item: Item) -> tuple[Counts, str]:
    """What checking one item counts, and a line about it unless it passed in full."""
    try:
        counts = Counter(passed=1) + apart(lambda: check(item) or Counter(), quiet=False)
    except Skip as reason:
        counts = Counter(skipped=1) + skipped(str(reason))
    except (Failure, dxc.DxcError, subprocess.TimeoutExpired) as why:
        return Counter(failed=1), f"FAILED {item}: {' '.join(str(why).split())[:400]}"
    except Exception as error:
        return Counter(failed=1), f"FAILED {item}: {''.join(error.__notes__)}"
    reasons = "; ".join(_skips(counts))
    return counts, reasons and f"skipped {'in ' if counts['passed'] else ''}{item}: {reasons}"


def check_all(check: Callable[[Item], Counts | None], items: Iterable[Item]) -> Counts:
    """Runs `check` on every core, prints each failure and skip, and adds up what the checks counted."""
    dxc.library()
    totals: Counts = Counter()
    with ProcessPoolExecutor() as pool:
        for counts, remark in pool.map(partial(attempt, check), items):
            totals += counts
            if remark:
                print(remark, flush=True)
    return totals


def _skips(counts: Counts) -> Counts:
    return +Counter({name.removeprefix(SKIPPED): n for name, n in sorted(counts.items()) if name.startswith(SKIPPED)})


def objections(totals: Counts, pinned: Counts) -> list[str]:
    """What is wrong with a run as a whole."""
    skips = _skips(totals)
    found = [
        f'"{reason}" = {skips[reason]}, but {pinned[reason]} such skips are pinned'
        for reason in sorted(skips.keys() | pinned.keys())
        if skips[reason] != pinned[reason]
    ]
    return found if totals["passed"] else [*found, "nothing passed"]


def conclude(totals: Counts) -> None:
    """Prints the counts and exits. Checking nothing fails too, and so does any other number of skips than is pinned."""
    for name, count in sorted(totals.items()):
        if name not in ("passed", "skipped", "failed"):
            print(f"  {name}: {count}")
    print(f"{totals['passed']} passed, {totals['skipped']} skipped, {totals['failed']} failed")
    wrong = objections(totals, Counter(PINNED.get(Path(sys.argv[0]).stem, {})))
    for objection in wrong:
        print(f"FAILED: {objection}")
    sys.exit(1 if totals["failed"] or wrong else 0)


def files_under(paths: Iterable[Path]) -> list[Path]:
    files = []
    for path in paths:
        found = [file for file in ([path] if path.is_file() else path.rglob("*")) if file.is_file()]
        require(found, f"there is no file at {path}")
        files += found
    return sorted(files)
