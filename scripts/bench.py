#!/usr/bin/env python3
"""Time dxtrim beside its peers, in turn, in one run, and print the tables of docs/benchmarks.md.

usage: bench.py [--seed SEED] [--folder DIR] [--permutations DIR] [--runs N] [TABLE...]

The tables are peers, folders, features, sizes, packs and growth. With --runs, each figure is the median of that many,
and each ratio of times has its range.

--folder names the containers for the folder job and the sizes; without it they are generated. Each folder in it
counts as a project. --permutations names more containers for the packs. Needs what .ci/run installs,
and `cargo build --release`.
"""

import argparse
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import check_growth
import scale
from judge import container, dxc, harness
from judge.harness import DXTRIM, require, run
from judge.tables import heading, repeat, row

CACHE = Path.home() / ".cache/dxtrim/bench"
SHRINK = ["--strip", "reflection,debug", "--compact"]
Job = Callable[[], object]


def process(*command: object, statuses: Sequence[int] = (0,)) -> Job:
    """A whole process, started as cheaply as Python can."""
    words = [str(word) for word in command]
    quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    program, environment = shutil.which(words[0]) or words[0], dict(os.environb)

    def job() -> None:
        status = os.waitpid(os.posix_spawn(program, words, environment, file_actions=quiet), 0)[1]
        require(os.waitstatus_to_exitcode(status) in statuses, f"failed: {' '.join(words)[:200]}")

    return job


def milliseconds(jobs: Sequence[Job], rounds: int) -> list[float]:
    """Each job's median. They take turns, so that a slow moment of the machine falls on all."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            start = time.perf_counter()
            job()
            taken.append(1000 * (time.perf_counter() - start))
    return [statistics.median(taken[1:]) for taken in times]


def peak_megabytes(*command: object) -> float:
    done = subprocess.run(["time", "-f", "%M", *map(str, command)], capture_output=True, text=True, check=True)
    return int(done.stderr.split()[-1]) / 1024


def cached(name: str, make: Callable[[], bytes]) -> Path:
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(make())
    return path


def library(entries: int, seed: int) -> Path:
    def make() -> bytes:
        return dxc.compile_hlsl(harness.generate("hlslgen.py", "rt", entries, seed), ["-T", "lib_6_6"])

    return cached(f"rt-{entries}-{seed}.dxil", make)


def shader(seed: int, entries: int = 1) -> bytes:
    return dxc.compile_hlsl(harness.generate("hlslgen.py", "compute", entries, seed), ["-T", "cs_6_6", "-E", "entry0"])


def bitcode(entries: int, seed: int) -> Path:
    clang = ["clang-22", "-cc1", "-triple", "dxil-pc-shadermodel6.6-library", "-x", "hlsl", "-finclude-default-header"]
    clang += ["-emit-llvm-bc", "-disable-llvm-passes", "-w", "-", "-o", "-"]
    return cached(
        f"compute-{entries}-{seed}.bc", lambda: run(clang, harness.generate("hlslgen.py", "compute", entries, seed))
    )


def entries(count: int, among: int, seed: int) -> list[str]:
    return [f"entry{n}" for n in sorted(random.Random(seed).sample(range(among), count))]


def time_text(taken: float) -> str:
    return f"{taken:,.0f}" if taken >= 100 else f"{taken:.1f}" if taken >= 1 else f"{taken:.2f}"


def peers(seed: int, folder: Path, scratch: Path) -> None:
    heading("Job", "Input, bytes", "dxtrim: ms, bytes, MB", "Peer", "Peer: ms, bytes, MB", "Speed-up")
    ours, theirs = scratch / "ours", scratch / "theirs"

    def compare(job: str, source: Path, args: list[str], name: str, peer: Job | list[object], rounds: int = 21) -> None:
        command = [DXTRIM, source, "--out-dir" if source.is_dir() else "-o", ours, *args]
        mine, other = milliseconds([process(*command), process(*peer) if isinstance(peer, list) else peer], rounds)
        before, after, peer_after = (
            sum(file.stat().st_size for file in harness.files_under([path])) for path in (source, ours, theirs)
        )
        memory = f", {peak_megabytes(*peer):.0f}" if isinstance(peer, list) else ""
        figures = f"{time_text(mine)}; {after:,}; {peak_megabytes(*command):.0f}"
        peer_figures = f"{time_text(other)}; {peer_after:,}{memory.replace(',', ';')}"
        row(job, f"{before:,}", figures, name, peer_figures, f"{other / mine:.1f}x")

    for count in (40, 399):
        names, path = entries(count, 400, seed), library(400, seed)
        data = path.read_bytes()

        def link(data: bytes = data, names: list[str] = names) -> None:
            theirs.write_bytes(dxc.link(data, "lib_6_6", ["-Vd", "-exports", ";".join(names)]))

        compare(f"library, keep {count} of 400", path, ["--exports", ",".join(names)], "DXC's linker, in-process", link)

    path, names = bitcode(400, seed), entries(40, 400, seed)
    extract = ["llvm-extract-22", "--recursive", *(f"--func={name}" for name in names), path, "-o", theirs]
    compare("clang bitcode, keep 40 of 400", path, ["--exports", ",".join(names)], "`llvm-extract-22`", extract)
    listed = ",".join(entries(399, 400, seed))
    opt = ["opt-22", "-disable-verify", "-passes=internalize,globaldce", f"-internalize-public-api-list={listed}"]
    compare("clang bitcode, keep 399 of 400", path, ["--exports", listed], "`opt-22`", [*opt, path, "-o", theirs])

    ours.unlink()
    theirs.unlink()
    theirs.mkdir()
    # xargs ends with 123 when llvm-objcopy has refused a container, as it does those with a newer PSV0.
    each = (
        f"ls '{folder}' | xargs -P{os.cpu_count()} -I@ llvm-objcopy-22 --remove-section=STAT '{folder}/@' '{theirs}/@'"
    )
    job = f"{len(list(folder.iterdir()))} containers, strip and compact"
    compare(job, folder, SHRINK, "`llvm-objcopy-22`, strip only", process("sh", "-c", each, statuses=(0, 123)), 5)


def features(seed: int, scratch: Path) -> None:
    tiny = b"RWBuffer<uint> Out; [numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) { Out[id] = id; }"
    inputs = [
        (cached("tiny.dxil", lambda: dxc.compile_hlsl(tiny, ["-T", "cs_6_0", "-E", "main"])), ["main"]),
        (cached(f"typical-{seed}.dxil", lambda: shader(seed)), ["entry0"]),
        (library(400, seed), entries(40, 400, seed)),
        (library(4000, seed), entries(400, 4000, seed)),
    ]
    run(["cargo", "build", "-q", "--release", "--manifest-path", harness.ROOT / "capi/Cargo.toml"])
    sources = [harness.ROOT / "benches/in_c.c", harness.ROOT / "target/release/libdxtrim_c.a"]
    run(["cc", "-O2", f"-I{harness.ROOT / 'capi/include'}", *sources, "-lm", "-o", scratch / "in_c"])
    heading("ms: command / Rust / C", *(f"{path.stat().st_size:,} bytes" for path, _ in inputs))
    columns = []
    for path, names in inputs:
        out = [path, "-o", scratch / "out"]
        commands = {
            "trim": out,
            "narrow": [*out, "--exports", ",".join(names)],
            "strip": [*out, "--strip", "reflection,debug"],
            "names": [*out, "--strip", "names"],
            "compact": [*out, "--compact"],
            "compressible": [*out, "--compressible"],
            "why": ["why", "*Store*", path],
            "size": ["size", path, "--raw-only"],
        }
        times = milliseconds([process(DXTRIM, *command) for command in commands.values()], 15)
        cargo = ["cargo", "bench", "-q", "--manifest-path", harness.ROOT / "Cargo.toml", "--bench", "library"]
        inside = [
            dict(line.split("\t") for line in run([*program, path, ",".join(names)]).decode().splitlines())
            for program in ([*cargo, "--"], [scratch / "in_c"])
        ]
        column = {
            name: " / ".join(map(time_text, [taken, *(float(each[name]) for each in inside if name in each)]))
            for name, taken in zip(commands, times, strict=True)
        }
        column["peak MB, most of any"] = f"{max(peak_megabytes(DXTRIM, *command) for command in commands.values()):.0f}"
        columns.append(column)
    for name in columns[0]:
        row(name, *(column[name] for column in columns))


def folders(seed: int, scratch: Path) -> None:
    """Beside the tools that only read or copy the same files."""
    kinds = [cached(f"typical-{n}.dxil", partial(shader, n)).read_bytes() for n in range(seed, seed + 20)]

    def fill(name: str, count: int, contents: Callable[[int], bytes]) -> Path:
        for index in range(count):
            (scratch / name / str(index // 500)).mkdir(parents=True, exist_ok=True)
            (scratch / name / str(index // 500) / f"{index}.dxil").write_bytes(contents(index))
        return scratch / name

    def compare(job: str, ours: list[object], peer: str, theirs: list[object]) -> None:
        clear = partial(shutil.rmtree, out, ignore_errors=True)
        jobs: list[Job] = [clear, process(DXTRIM, *ours, statuses=(0, 2)), clear, process(*theirs, statuses=(0, 1))]
        _, mine, _, other = milliseconds(jobs, 3)
        row(job, time_text(mine), peer, time_text(other), f"{mine / other:.2f}x")

    few, out = fill("few", 10_000, lambda index: kinds[index % len(kinds)]), scratch / "out"
    heading(f"Shaders of {sum(map(len, kinds)) // len(kinds):,} bytes", "ms", "Beside", "ms", "Times as long")
    compare("10,000 to a new folder, stripped", [few, "--out-dir", out, *SHRINK[:2]], "`cp -r`", ["cp", "-r", few, out])
    dry_run = [DXTRIM, few, "--compact", "--dry-run"]
    compare("`size --raw-only` on them", ["size", few, "--raw-only"], "`--compact --dry-run`", dry_run)
    old = fill("old", 50_000, lambda index: kinds[index % len(kinds)])
    new = fill("new", 50_000, lambda index: kinds[(index + (index % 5000 == 0)) % len(kinds)])
    compare("`diff` of 50,000 that differ in ten", ["diff", old, new], "`diff -rq`", ["diff", "-rq", old, new])
    compare(
        "skipping `/usr/include`",
        ["/usr/include", "--check"],
        "`grep -r`",
        ["grep", "-r", "0x44, 0x58", "/usr/include"],
    )


def growth(seed: int, scratch: Path) -> None:
    heading("200,000 items", "Input, MB", "Peak MB", "With `--compact`")
    for name, shape in scale.SHAPES.items():
        text = "\n".join(shape(200_000, random.Random(seed))).encode()
        path = cached(f"{name}-{seed}.bc", partial(run, [*check_growth.ASSEMBLE, "-o", "-"], text))
        peaks = (peak_megabytes(DXTRIM, path, "-o", scratch / "out", *args) for args in ([], ["--compact"]))
        row(name, f"{path.stat().st_size / 2**20:.1f}", *(f"{peak:.0f}" for peak in peaks))


def sizes(folder: Path, scratch: Path) -> None:
    def trimmed(*args: str) -> list[bytes]:
        run([DXTRIM, folder, "--out-dir", scratch / "sized", *args])
        return [(scratch / "sized" / path.name).read_bytes() for path in sorted(folder.iterdir())]

    def bitcodes(containers: list[bytes]) -> list[bytes]:
        return [container.bitcode(container.parts(data)["DXIL"]) for data in containers]

    def each(command: list[str]) -> Callable[[list[bytes]], int]:
        return lambda files: sum(len(run(command, data)) for data in files)

    def raw(files: list[bytes]) -> int:
        return sum(map(len, files))

    before = [path.read_bytes() for path in sorted(folder.iterdir())]
    old, new = bitcodes(before), bitcodes(trimmed("--compact"))
    measures = [
        ("bitcode, `--compact`", raw, old, new),
        ("the same, each under `zstd -19`", each(["zstd", "-19"]), old, new),
        ("the same, each under `lz4 -12`", each(["lz4", "-12"]), old, new),
        ("the same, all together under `zstd -19`", each(["zstd", "-19"]), [b"".join(old)], [b"".join(new)]),
        ("containers, `--strip reflection,debug`", raw, before, trimmed(*SHRINK[:2])),
        ("containers, `--strip reflection,debug --compact`", raw, before, trimmed(*SHRINK)),
        ("containers, with `names` stripped too", raw, before, trimmed(*SHRINK, "--strip", "names")),
    ]
    heading(f"{len(before)} containers", "Before, bytes", "After, bytes", "Ratio")
    for name, measure, first, second in measures:
        was, now = measure(first), measure(second)
        row(name, f"{was:,}", f"{now:,}", f"{now / was:.3f}")


def in_blocks(files: list[bytes], size: int) -> list[bytes]:
    """Whole files, as `pack --block-size` groups them."""
    blocks = [b""]
    for data in files:
        if blocks[-1] and len(blocks[-1]) + len(data) > size:
            blocks.append(b"")
        blocks[-1] += data
    return blocks


def projects_of(folder: Path, scratch: Path) -> Path:
    """A copy with only its containers of DXIL."""
    for path in harness.files_under([folder]):
        if container.is_dxil(path.read_bytes()):
            copy = scratch / "projects" / path.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)
    return scratch / "projects"


def packs(sets: dict[str, Path], scratch: Path) -> None:
    archive, pack, out = scratch / "set.tar.xz", scratch / "set.dxpack", scratch / "unpacked"

    def tar(folder: Path) -> list[object]:
        return ["sh", "-c", f"tar c --sort=name -C '{folder}' . | xz -9 > '{archive}'"]

    def xz(folder: Path) -> int:
        run(tar(folder))
        return archive.stat().st_size

    def zstd_blocks(folder: Path) -> int:
        files = [path.read_bytes() for path in harness.files_under([folder])]
        return sum(len(run(["zstd", "-19"], block)) for block in in_blocks(files, 256 << 10))

    def packed(folder: Path, *args: str) -> int:
        run([DXTRIM, "pack", folder, "-o", pack, *args])
        return pack.stat().st_size

    def encoded(folder: Path, *args: str) -> Path:
        made = Path(tempfile.mkdtemp(dir=scratch))
        run([DXTRIM, folder, "--out-dir", made, *SHRINK[:2], *args])
        return made

    stripped = {name: encoded(folder) for name, folder in sets.items()}
    heading("Containers", "Bytes", "Peer", "Peer's bytes", "Pack's bytes", "Times smaller")

    def compare(name: str, folder: Path, peer: str, theirs: int, ours: int) -> None:
        size = sum(path.stat().st_size for path in harness.files_under([folder]))
        row(name, f"{size:,}", peer, f"{theirs:,}", f"{ours:,}", f"{theirs / ours:.1f}")

    for name, folder in stripped.items():
        compare(name, folder, "`tar`, `xz -9`", xz(folder), packed(folder))
        compare("the same, not stripped", sets[name], "the same", xz(sets[name]), packed(sets[name]))
        compare(
            "the same, in blocks of 256 KiB",
            folder,
            "`zstd -19`",
            zstd_blocks(folder),
            packed(folder, "--block-size=256K"),
        )
        projects = [project for project in folder.iterdir() if project.is_dir() and len(list(project.iterdir())) >= 16]
        if gains := sorted(xz(project) / packed(project) for project in projects):
            row(
                f"each of its {len(gains)} projects of 16 or more",
                "",
                "`tar`, `xz -9`",
                "",
                "",
                f"{gains[0]:.1f} to {gains[-1]:.1f}",
            )

    heading("Size against dxc's encoding", "Raw", "`zstd -19`, blocks of 256 KiB", "`tar`, `xz -9`", "Pack")
    measures: list[Callable[[Path], int]] = [
        lambda folder: sum(path.stat().st_size for path in harness.files_under([folder])),
        zstd_blocks,
        xz,
        packed,
    ]
    for name, folder in stripped.items():
        before = [measure(folder) for measure in measures]
        for option in ("--compact", "--compressible"):
            variant = encoded(folder, option)
            row(
                f"{name}, `{option}`",
                *(f"{measure(variant) / was:.3f}" for measure, was in zip(measures, before, strict=True)),
            )

    heading("Job", "dxtrim: ms, MB", "`tar` and `xz -9`: ms", "Speed-up")
    name, folder = next(iter(stripped.items()))
    jobs: list[tuple[str, list[object], list[object]]] = [
        ("pack", [DXTRIM, "pack", folder, "-o", pack], tar(folder)),
        ("unpack", [DXTRIM, "unpack", pack, "--out-dir", out], ["tar", "xf", archive, "-C", out]),
    ]

    def empty() -> None:
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir()

    for job, ours, theirs in jobs:
        _, mine, _, other = milliseconds([empty, process(*ours), empty, process(*theirs)], 5 if job == "pack" else 21)
        row(
            f"{job} {name}", f"{time_text(mine)}; {peak_megabytes(*ours):.0f}", time_text(other), f"{other / mine:.1f}x"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["peers", "folders", "features", "sizes", "packs", "growth"])
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--permutations", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch, folder = Path(name), Path(name, "containers")
        found = [path.read_bytes() for path in harness.files_under([args.folder])] if args.folder else []
        folder.mkdir()
        for index, data in enumerate(
            filter(container.is_dxil, found) if found else map(shader, range(args.seed, args.seed + 200))
        ):
            (folder / f"{index}.dxil").write_bytes(data)
        sets = {"the folder": projects_of(args.folder, scratch) if args.folder else folder}
        sets |= {"the permutations": args.permutations} if args.permutations else {}
        tables: dict[str, Callable[[Path], None]] = {
            "peers": partial(peers, args.seed, folder),
            "folders": partial(folders, args.seed),
            "features": partial(features, args.seed),
            "sizes": partial(sizes, folder),
            "packs": partial(packs, sets),
            "growth": partial(growth, args.seed),
        }
        for table in args.tables:
            repeat(tables[table], args.runs)


if __name__ == "__main__":
    main()
