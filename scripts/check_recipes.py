#!/usr/bin/env python3
"""Run the recipes of docs/recipes.md as they are written, and judge what they build.

usage: check_recipes.py

The commands dxc and dxv are this script again, calling DXC's library. DXC_BIN names a folder with the real ones.
"""

import os
import re
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import check_wrappers
from judge import container, dxc, harness
from judge.harness import require, run

CASES = harness.ROOT / "testdata/dxil"
COMPUTE_SHADER = """
RWBuffer<float> Out : register(u0);
export double unused(double x) { return x * x; }
[numthreads(8, 1, 1)] void main(uint id : SV_GroupIndex) { Out[id] = id; }
"""

#: What a Visual C++ project does with its shaders, as far as the recipe can tell.
FX_COMPILE = """<Project>
  <PropertyGroup><IntDir>$(Configuration)/</IntDir></PropertyGroup>
  <ItemDefinitionGroup>
    <FxCompile><ObjectFileOutput>$(IntDir)%(Filename).cso</ObjectFileOutput></FxCompile>
  </ItemDefinitionGroup>
  <ItemGroup>
    <FxCompile Include="rt 1.hlsl" HeaderFileOutput="$(IntDir)%(Filename).h" />
    <FxCompile Include="common.hlsli" ExcludedFromBuild="true" />
  </ItemGroup>
  <Target Name="FxCompile">
    <MakeDir Directories="$(IntDir)" />
    <Exec Command="dxc -T lib_6_6 'rt 1.hlsl' -Fo '$(IntDir)rt 1.cso'" />
    <Exec Command="dxc -T lib_6_6 'rt 1.hlsl' -Fh '$(IntDir)rt 1.h' -Vn g" />
  </Target>
  <Import Project="Directory.Build.targets" />
</Project>
"""


def blocks(language: str) -> list[str]:
    return harness.blocks("docs/recipes.md", language)


def install_tools(folder: Path) -> None:
    itself = shlex.join([sys.executable, str(Path(__file__).resolve())])
    commands = {
        "dxc": f"{itself} dxc",
        "dxv": f"{itself} dxv",
        "dxtrim": shlex.quote(str(Path(harness.DXTRIM).resolve())),
        "clang-dxc": f"env LD_PRELOAD={shlex.quote(str(harness.DIRECTX / 'libdirectx.so'))} clang-22 --driver-mode=dxc",
    }
    if real := os.environ.get("DXC_BIN"):
        commands |= {name: shlex.quote(str(Path(real, name).resolve(strict=True))) for name in ("dxc", "dxv")}
    folder.mkdir()
    for name, command in commands.items():
        (folder / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (folder / name).chmod(0o755)
    os.environ["PATH"] = f"{folder}{os.pathsep}{os.environ['PATH']}"


def compile_file(path: str, args: list[str]) -> bytes:
    """The library calls its source input.hlsl. Included from there, the file finds its own includes."""
    return dxc.compile_hlsl(f'#include "{path}"'.encode(), args)


def validate_and_sign(data: bytes, target: str) -> None:
    require(not (complaint := dxc.complaint(data)), f"{target}: {complaint}")
    Path(target).write_bytes(data[:4] + container.retail_digest(data) + data[20:])


def fails(script: str, complaint: str = "") -> None:
    said = run(["bash", "-c", f"! bash -ec {shlex.quote(script)} 2>&1"]).decode(errors="replace")
    require(complaint in said, f"the recipe fails, but not over {complaint}: {said}")


def check_cmake(generator: str, project: Path) -> Path:
    """Builds the recipe in a subfolder of a new project, and returns the folder that it builds into."""
    source, build = project / "shaders", project / "build"
    (source / "common").mkdir(parents=True)
    top = "cmake_minimum_required(VERSION 3.21)\nproject(game NONE)\nadd_subdirectory(shaders)\n"
    (project / "CMakeLists.txt").write_text(top)
    (source / "CMakeLists.txt").write_text(blocks("cmake")[0])
    (source / "rt.hlsl").write_text('#include "common/all.hlsli"\n')
    (source / "common/all.hlsli").write_text('#include "library.hlsli"\n')
    library = Path(shutil.copy(CASES / "rt-narrow-6-6/input.hlsl", source / "common/library.hlsli"))
    shipped = build / "shaders/ship/rt.dxil"

    run(["cmake", "-G", generator, "-S", project, "-B", build])
    run(["cmake", "--build", build])
    parts = container.parts(data := shipped.read_bytes())
    require(not dxc.complaint(data) and "STAT" not in parts, "CMake did not ship a valid, stripped library")
    kept = [name in parts["RDAT"] for name in (b"camera", b"sky", b"WoodMap")]
    require(kept == [True, True, False], "CMake did not narrow the library to both names")

    built_at = shipped.stat().st_mtime_ns
    run(["cmake", "--build", build])
    require(shipped.stat().st_mtime_ns == built_at, "a second build does the work again")

    library.write_text(library.read_text().replace("Film", "Renamed"))
    run(["cmake", "--build", build])
    require(
        b"Renamed" in container.parts(shipped.read_bytes())["RDAT"], "an included file changed, and the shader did not"
    )
    return build / "shaders"


def check_clang(script: str) -> None:
    Path("blur.hlsl").write_text(COMPUTE_SHADER)
    run(["bash", "-ec", script])
    require(Path("blur.signed.dxil").exists(), "the clang recipe built nothing")
    untrimmed = "\n".join(line for line in script.splitlines() if not line.startswith("dxtrim"))
    fails(untrimmed, "Validation failed")


def write_header(data: bytes, target: str, name: str) -> None:
    numbers = ",\n".join(
        "  " + ", ".join(f"{byte:#04x}" for byte in data[at : at + 12]) for at in range(0, len(data), 12)
    )
    listing = dxc.disassemble(container.bitcode(container.parts(data)["DXIL"]))
    text = f"#if 0\n{listing}\n#endif\n\nconst unsigned char {name}[] = {{\n{numbers}\n}};\n"
    Path(target).write_text(text, newline="\r\n")


def check_header(script: str) -> None:
    shutil.copy(CASES / "rt-narrow-6-6/input.hlsl", "rt.hlsl")
    run(["bash", "-ec", script])
    data = check_wrappers.variables(text := Path("rt.h").read_text())["g_rays"]
    require(
        not dxc.complaint(data) and "STAT" not in container.parts(data), "the header has no valid, stripped library"
    )
    require(b"WoodMap" not in data and "WoodMap" not in text, "the header still names what has gone")


def check_gate(script: str, built: Path) -> None:
    shutil.copytree(built / "ship", "ship")
    run(["bash", "-ec", script])
    fails(script.replace("50000000", "500"))
    shutil.copy(built / "rt.dxil", "ship/other.dxil")
    fails(script, "other.dxil")

    def each_command_fails() -> None:
        for command in script.splitlines():
            fails(command)

    for stub in (b"", b"version https://git-lfs.github.com/spec/v1\n"):
        Path("ship/other.dxil").write_bytes(stub)
        each_command_fails()
    shutil.rmtree("ship")
    each_command_fails()
    Path("ship").mkdir()
    each_command_fails()


def check_msbuild(project: Path) -> None:
    project.mkdir()
    (project / "Directory.Build.targets").write_text(blocks("xml")[0])
    (project / "game.proj").write_text(FX_COMPILE)
    shutil.copy(CASES / "rt-narrow-6-6/input.hlsl", project / "rt 1.hlsl")
    for configuration, is_trimmed in (("Debug", False), ("Release", True)):
        run(["dotnet", "msbuild", "-nodeReuse:false", project / "game.proj", f"-p:Configuration={configuration}"])
        built = project / configuration
        for data in ((built / "rt 1.cso").read_bytes(), check_wrappers.variables((built / "rt 1.h").read_text())["g"]):
            require(not dxc.complaint(data), "MSBuild has left an invalid shader")
            require(("STAT" in container.parts(data)) != is_trimmed, f"MSBuild is wrong about {configuration}")


def check_cargo(project: Path) -> None:
    for folder in ("src", "shaders", "third_party"):
        (project / folder).mkdir(parents=True)
    (project / "third_party/dxtrim").symlink_to(harness.ROOT)
    (project / "Cargo.toml").write_text(f'[package]\nname = "game"\nedition = "2024"\n{blocks("toml")[0]}')
    (project / "build.rs").write_text(blocks("rust,no_run")[0])
    shader = 'include_bytes!(concat!(env!("OUT_DIR"), "/rt.dxil"))'
    (project / "src/main.rs").write_text(
        f"fn main() {{ std::io::Write::write_all(&mut std::io::stdout(), {shader}).unwrap() }}"
    )
    source = Path(shutil.copy(CASES / "rt-narrow-6-6/input.dxil", project / "shaders/rt.dxil"))
    data = run(
        ["cargo", "run", "-q", "--manifest-path", project / "Cargo.toml", "--target-dir", harness.ROOT / "target"]
    )
    require(
        data == harness.trim(source.read_bytes(), ["--exports", "camera,sky,glass,marble", "--strip", "reflection"]),
        "other bytes",
    )


def check_actions(project: Path) -> None:
    """`project` is that of the CMake recipe."""
    os.chdir(project)
    workflow = blocks("yaml")[0]
    run(["actionlint", "-"], workflow.encode())
    shutil.copytree(harness.wheel(), "tools")
    run([sys.executable, "-m", "venv", "python"])
    steps = ". python/bin/activate; GITHUB_STEP_SUMMARY=summary.md\n" + "\n".join(re.findall("- run: (.*)", workflow))

    run([harness.DXTRIM, "build/shaders/ship", "--out-dir", "ship", "--exclude", "sky"])
    Path("shader-sizes.json").write_bytes(run([harness.DXTRIM, "size", "ship", "--json"]))
    fails(steps, "over the limit of 2%")
    require("function `sky`" in Path("summary.md").read_text(), "the summary does not name what was added")
    Path("shader-sizes.json").write_bytes(run([harness.DXTRIM, "size", "shaders.dxpack", "--json"]))
    run(["bash", "-ec", steps])


def main() -> None:
    match sys.argv[1:]:
        case ["dxc", "-T", profile, source, "-Fo", target, "-MF", listing]:
            # As dxc does, this writes the list and no object.
            listed = compile_file(source, ["-T", profile, "-Fo", target, "-M"])
            Path(listing).write_bytes(listed.rstrip(b"\0").replace(b" input.hlsl", b"", 1))
        case ["dxc", "-T", profile, source, "-Fo", target]:
            validate_and_sign(compile_file(source, ["-T", profile]), target)
        case ["dxc", "-T", profile, source, "-Fh", target, "-Vn", name]:
            write_header(compile_file(source, ["-T", profile]), target, name)
        case ["dxv", source, "-o", target]:
            validate_and_sign(Path(source).read_bytes(), target)
        case []:
            clang, header, gate = blocks("sh")
            with tempfile.TemporaryDirectory() as folder:
                install_tools(Path(folder, "bin"))
                os.chdir(folder)
                check_cmake("Unix Makefiles", Path(folder, "with make"))
                built = check_cmake("Ninja", Path(folder, "with ninja"))
                check_clang(clang)
                check_header(header)
                check_gate(gate, built)
                check_msbuild(Path(folder, "with MSBuild"))
                check_cargo(Path(folder, "game"))
                check_actions(Path(folder, "with ninja"))
            harness.conclude(Counter(passed=8))
        case unknown:
            sys.exit(f"cannot stand in for: {shlex.join(unknown)}")


if __name__ == "__main__":
    main()
