#!/usr/bin/env python3
"""Install dxtrim from a Git repository, the packaged crate and the wheel, and run the README's first example.

usage: check_install.py [OPTIONS OF cargo install...]
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from judge import harness
from judge.harness import require, run


def publish(repository: Path) -> None:
    """Commits this folder, as it is now, to a new repository."""
    run(["git", "init", "-q", repository])
    git = ["git", "--git-dir", repository / ".git", "--work-tree", harness.ROOT, "-C", harness.ROOT]
    run([*git, "add", "-A"])
    run([*git, "-c", "user.name=check", "-c", "user.email=check@example.com", "commit", "-qm", "Check"])
    run(["git", "-C", repository, "checkout", "-q", "."])


def check_first_example(programs: Path, clone: Path) -> None:
    blocks = re.findall("```console\n\\$ (.*?)\n(.*?)```", (clone / "README.md").read_text(), re.DOTALL)
    command, shown = blocks[0]
    # Nothing but the installed copy can answer: there is no cargo on this path.
    env = {"PATH": str(programs)}
    done = subprocess.run(command, shell=True, cwd=clone, env=env, capture_output=True, text=True, check=False)
    printed = done.stdout + done.stderr
    require(done.returncode == 0 and printed == shown, f"`{command}` prints\n{printed}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        repository = Path(folder, "dxtrim")
        publish(repository)
        os.chdir(folder)
        install = ["cargo", "install", "-q", "--locked", *sys.argv[1:]]
        run([*install, "--git", repository.as_uri(), "--root", "from git"])

        run(["cargo", "package", "-q", "--locked", "--no-verify", "--manifest-path", repository / "Cargo.toml"])
        run(["tar", "xf", *repository.glob("target/package/*.crate")])
        run([*install, "--path", *Path().glob("dxtrim-*"), "--root", "from crate"])

        run([sys.executable, "-m", "venv", "from wheel"])
        run(["from wheel/bin/python", "-m", "pip", "install", "--no-index", "--find-links", harness.wheel(), "dxtrim"])
        for root in ("from git", "from crate", "from wheel"):
            check_first_example(Path(folder, root, "bin"), repository)
    harness.conclude(Counter(passed=3))


if __name__ == "__main__":
    main()
