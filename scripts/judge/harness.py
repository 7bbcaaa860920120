"""What every check shares: running dxtrim and other tools, and counting failures."""

import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from . import dxc

ROOT = Path(__file__).resolve().parent.parent.parent
DXTRIM = os.environ.get("DXTRIM", str(ROOT / "target/release/dxtrim"))
#: Where clang-directx.sh has put the DirectX back end and LLVM's tests.
DIRECTX = Path(os.environ.get("DXTRIM_DIRECTX", Path.home() / ".cache/dxtrim/directx"))

Item = TypeVar("Item")
Counts = Counter[str]


class Failure(Exception):
    pass


def require(holds: object, why: str) -> None:
    if not holds:
        raise Failure(why)


def run(command: Sequence[object], data: bytes = b"", directx: bool = False) -> bytes:
    """A tool's standard output. A tool that is missing or fails is a failure, never a skip."""
    env = {**os.environ, "LD_PRELOAD": str(DIRECTX / "libdirectx.so")} if directx else None
    done = subprocess.run([str(word) for word in command], input=data, capture_output=True, env=env, check=False)
    require(done.returncode == 0, f"{command[0]}: {done.stderr[:300].decode(errors='replace')}")
    return done.stdout


def generate(script: str, *args: object) -> bytes:
    return run([sys.executable, ROOT / "scripts" / script, *args])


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


def holds_apart(test: Callable[[], bool]) -> bool:
    """Whether `test` holds, tried in a process of its own in case DXC crashes."""
    if (child := os.fork()) == 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        try:
            os._exit(0 if test() else 1)
        finally:
            os._exit(1)
    return os.waitpid(child, 0)[1] == 0


def survives(job: Callable[[], object]) -> bool:
    """Whether `job` ends, well or with an error, rather than take its process down."""

    def ends() -> bool:
        with suppress(Failure, dxc.DxcError):
            job()
        return True

    return holds_apart(ends)


def _attempt(check: Callable[[Item], Counts | None], item: Item) -> tuple[Counts, str]:
    try:
        return Counter(passed=1) + (check(item) or Counter()), ""
    except (Failure, dxc.DxcError, subprocess.TimeoutExpired) as why:
        return Counter(failed=1), f"{item}: {' '.join(str(why).split())[:400]}"


def check_all(check: Callable[[Item], Counts | None], items: Iterable[Item]) -> Counts:
    """Runs `check` on every core, prints each failure, and adds up what the checks counted."""
    dxc.library_path()
    totals: Counts = Counter()
    with ProcessPoolExecutor() as pool:
        for counts, complaint in pool.map(partial(_attempt, check), items):
            totals += counts
            if complaint:
                print(complaint, flush=True)
    return totals


def conclude(totals: Counts) -> None:
    """Prints the counts and exits. Checking nothing is a failure too."""
    for name, count in sorted(totals.items()):
        if name not in ("passed", "failed"):
            print(f"  {name}: {count}")
    print(f"{totals['passed']} passed, {totals['failed']} failed")
    sys.exit(1 if totals["failed"] or not totals["passed"] else 0)


def files_under(paths: Iterable[Path]) -> list[Path]:
    return sorted(file for path in paths for file in ([path] if path.is_file() else path.rglob("*")) if file.is_file())
