#!/usr/bin/env python3
"""Write a seeded LLVM 22 module: llvm-stress bodies under a random graph of globals, linkages and metadata.

usage: irgen.py SEED
"""

import random
import re
import sys

from judge.harness import run

LINKAGES = ["", "", "internal", "internal", "internal", "private", "linkonce_odr", "linkonce", "weak", "weak_odr"]


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.functions = [f"@f{n}" for n in range(self.rng.randint(1, 10))]
        self.variables = [f"@v{n}" for n in range(self.rng.randint(1, 12))]
        self.aliases = [f"@a{n}" for n in range(self.rng.randint(0, 3))]
        self.imports = [f"@i{n}" for n in range(self.rng.randint(0, 3))]
        self.comdats = [f"$c{n}" for n in range(self.rng.randint(0, 3))]
        self.nodes = self.rng.randint(1, 12)

    def chance(self, odds: float, words: str) -> str:
        return words if self.rng.random() < odds else ""

    def address(self) -> str:
        """Any global, perhaps under a few constant expressions."""
        value = self.rng.choice(self.functions + self.variables + self.aliases + self.imports)
        while self.rng.random() < 0.3:
            offset = self.rng.randint(1, 70000)
            sum_of = f"inttoptr (i64 add (i64 ptrtoint (ptr {value} to i64), i64 {offset}) to ptr)"
            value = self.rng.choice([f"getelementptr (i8, ptr {value}, i64 {offset})", sum_of])
        return value

    def comdat(self, separator: str) -> str:
        return self.chance(0.25, f"{separator} comdat({self.rng.choice(self.comdats)})") if self.comdats else ""

    def note(self, separator: str) -> str:
        return self.chance(0.3, f"{separator} !note !{self.rng.randrange(self.nodes)}")

    def variable(self, name: str) -> str:
        count = self.rng.randint(1, 3)
        table = f"[{count} x ptr] [{', '.join(f'ptr {self.address()}' for _ in range(count))}]"
        pair = f"%pair{self.rng.randrange(3)} {{ i32 {self.rng.randrange(99)}, ptr {self.address()} }}"
        value = self.rng.choice([table, pair, f"i{self.rng.choice([8, 32, 128])} {self.rng.randrange(99)}"])
        section = self.chance(0.2, f', section "s{self.rng.randrange(3)}"')
        return f"{name} = {self.rng.choice(LINKAGES)} global {value}{section}{self.comdat(',')}{self.note(',')}"

    def function(self, name: str) -> str:
        stress = run(["llvm-stress-22", f"-seed={self.rng.randrange(1 << 30)}", f"-size={self.rng.randint(1, 120)}"])
        match = re.search(r"^define void @\w+(\(.*?\)) \{\n(.*?)^\}", stress.decode(), re.M | re.S)
        assert match
        lines = []
        for line in match[2].splitlines():
            if re.match(r"  (store|br|ret) ", line) and self.rng.random() < 0.1:
                call = f"call void {self.rng.choice(self.functions + self.imports)}()"
                use = self.rng.choice(
                    [call, f"store ptr {self.address()}, ptr %0", f"store i8 1, ptr {self.address()}"]
                )
                lines.append(f"  {use}{self.note(',')}")
            lines.append(line)
        extras = [f"{kind} ptr {self.address()}" for kind in ("prefix", "prologue") if self.rng.random() < 0.05]
        attributes = self.chance(0.5, f'"tag"="{self.rng.randrange(4)}"')
        head = f"define {self.rng.choice(LINKAGES)} void {name}{match[1]} {attributes}{self.comdat('')}"
        return "\n".join([f"{head} {' '.join(extras)}{self.note('')} {{", *lines, "}"])

    def node(self, index: int) -> str:
        def operand() -> str:
            choices = [f"ptr {self.address()}", f"!{self.rng.randrange(self.nodes)}", f'!"s{self.rng.randrange(9)}"']
            return self.rng.choice([*choices, f"i32 {self.rng.randrange(99)}", "null"])

        operands = ", ".join(operand() for _ in range(self.rng.randint(0, 4)))
        return f"!{index} = {self.chance(0.3, 'distinct ')}!{{{operands}}}"

    def module(self) -> str:
        lines = [f"%pair{n} = type {{ i32, ptr }}" for n in range(3)]
        lines += [f"{name} = comdat any" for name in self.comdats]
        members = [self.variable(name) for name in self.variables] + [self.function(name) for name in self.functions]
        members += [f"declare void {name}()" for name in self.imports]
        for name in self.aliases:
            members.append(f"{name} = {self.rng.choice(LINKAGES)} alias i8, ptr {self.rng.choice(self.variables)}")
        for name in ("llvm.used", "llvm.compiler.used"):
            members.append(
                self.chance(0.2, f"@{name} = appending global [1 x ptr] [ptr {self.rng.choice(self.variables)}]")
            )
        if self.rng.random() < 0.3:
            bodies = [self.chance(0.5, f"store i8 0, ptr {self.address()}\n") for _ in range(2)]
            members += [f"define internal void @ctor{n}() {{\n{body}ret void\n}}" for n, body in enumerate(bodies)]
            entries = ", ".join(f"{{ i32, ptr, ptr }} {{ i32 {n}, ptr @ctor{n}, ptr null }}" for n in range(2))
            members.append(f"@llvm.global_ctors = appending global [2 x {{ i32, ptr, ptr }}] [{entries}]")
        self.rng.shuffle(members)
        nodes = [self.node(index) for index in range(self.nodes)]
        return "\n".join([*lines, *members, *nodes, self.chance(0.7, "!named = !{!0}")]) + "\n"


def module(seed: int) -> str:
    return Generator(seed).module()


if __name__ == "__main__":
    print(module(int(sys.argv[1])))
