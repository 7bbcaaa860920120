"""A module's disassembly, taken apart: LLVM 3.7's and today's alike."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from .harness import require

STRING = r'"[^"\n]*"'
NAME = rf"(?:{STRING}|[-\w$.]+)"
#: A reference to a global, a type or local, a metadata node or an attribute group; or a string, which holds none.
TOKEN = re.compile(rf"([@%]{NAME}|[!#]\d+|{STRING})")
LINKAGE = re.compile(
    r"(?<!\S)(private|internal|external|extern_weak|common|appending|linkonce_odr|linkonce|weak_odr|weak"
    r"|available_externally|hidden|protected|dso_local|dllexport) "
)
COMDAT = re.compile(rf",? comdat(?:\(\$({NAME})\))?(?=[ ,]|$)")
#: A debug record or a call of a debug intrinsic.
DEBUG_LINE = re.compile(r"^ +(?:#dbg_|(?:tail )?call [^@\n]*@llvm\.dbg\.).*\n", re.M)
CONSTRUCTORS = "llvm.global_ctors"

#: For each global, the globals that it keeps alive.
Edges = dict[str, set[str]]


def unescaped(name: str) -> str:
    escaped = name.strip('"').encode().replace(b"\\\\", b"\\5C")
    raw = re.sub(rb"\\([0-9A-F]{2})", lambda code: bytes.fromhex(code[1].decode()), escaped)
    return raw.decode(errors="replace")


def key(token: str) -> str:
    """What a global is listed under: its name or, if it has none, its number with the `@`."""
    return token if token[1:].isdigit() else unescaped(token[1:])


def is_named(name: str) -> bool:
    return not re.fullmatch(r"@\d+", name)


def globals_in(text: str) -> list[str]:
    return [key(token) for token in TOKEN.findall(text) if token[0] == "@"]


def reachable(roots: Iterable[str], *graphs: Mapping[str, set[str]]) -> set[str]:
    found: set[str] = set()
    pending = list(roots)
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            for edges in graphs:
                pending += edges.get(name, ())
    return found


@dataclass
class Global:
    name: str
    #: All of it, a function's body included.
    text: str

    @property
    def head(self) -> str:
        return self.text.partition("\n")[0]

    @property
    def linkage(self) -> list[str]:
        """With its visibility and the like. A plain external definition has none."""
        return LINKAGE.findall(TOKEN.sub("", self.head))

    @property
    def comdat(self) -> str | None:
        found = COMDAT.search(self.head)
        return found and (unescaped(found[1]) if found[1] else self.name)

    @property
    def has_body(self) -> bool:
        return self.text.startswith("define")

    @property
    def is_definition(self) -> bool:
        is_elsewhere = {"external", "extern_weak", "available_externally"} & set(self.linkage)
        return not is_elsewhere and not self.text.startswith("declare")

    @property
    def is_variable(self) -> bool:
        return self.text.startswith("@") and not self.is_alias

    @property
    def is_alias(self) -> bool:
        return bool(re.match(rf"@{NAME} = [\w() ]*?\b(alias|ifunc) ", self.text))

    @property
    def is_local(self) -> bool:
        return bool({"internal", "private"} & set(self.linkage))

    @property
    def is_export(self) -> bool:
        """Whether a shader library offers it."""
        return self.has_body and set(self.linkage) <= {"dso_local", "dllexport", "protected"}


class Listing:
    def __init__(self, text: str) -> None:
        self.text = text
        self.globals: dict[str, Global] = {}
        #: By token: what each type, metadata node and attribute group is.
        self.entries: dict[str, str] = {}
        self.named_metadata: dict[str, list[str]] = {}
        #: How the linker selects each comdat.
        self.comdats: dict[str, str] = {}
        #: The triple, the data layout and module-level assembly.
        self.header: list[str] = []

        text = re.sub(r"^; <label>:(\d+)", r"\1:", text, flags=re.M)
        text = re.sub(rf"({STRING})| *;.*", r"\1", text)
        # An unnamed struct inside a target type is printed as its address.
        text = re.sub(r'%"type 0x\w+"', "%unnamed", text)
        for item in re.findall(r"^define.*(?:\n.*)*?\n}|^\S.*", text, re.M):
            self._add(item)

    def _add(self, item: str) -> None:
        if item.startswith(("@", "define", "declare")):
            name = globals_in(item.partition("\n")[0])[0]
            # LLVM 22 declares these itself, by mistake, whenever it upgrades an older lifetime intrinsic.
            if not re.fullmatch(r"llvm\.lifetime\.\w+\.i64", name):
                self.globals[name] = Global(name, re.sub(r"\n+", "\n", item))
        elif entry := re.match(rf"(?:attributes )?(%{NAME}|[!#]\d+) = (.*)", item):
            self.entries[entry[1]] = entry[2]
        elif named := re.match(r"!(\S+) = (.*)", item):
            self.named_metadata[named[1]] = operands(named[2])
        elif comdat := re.match(rf"\$({NAME}) = comdat (.*)", item):
            self.comdats[unescaped(comdat[1])] = comdat[2]
        elif item.startswith(("target ", "module asm")):
            self.header.append(item)
        else:
            require(item.startswith(("^", "source_filename")), f"the listing has an unknown line: {item[:80]}")

    @property
    def names(self) -> set[str]:
        return set(filter(is_named, self.globals))

    def node(self, operand: str) -> list[str]:
        """The operands of the tuple that a metadata operand names, or none if it names no tuple."""
        return operands(self.entries.get(operand, ""))

    def globals_under(self, operand: str) -> set[str]:
        """The globals that metadata names, at any depth."""
        found, seen, pending = set(), set(), [operand]
        while pending:
            for token in TOKEN.findall(pending.pop()):
                if token[0] == "@":
                    found.add(key(token))
                elif token[0] == "!" and token not in seen:
                    seen.add(token)
                    pending.append(self.entries[token])
        return found

    def has_attribute(self, name: str, attribute: str) -> bool:
        groups = [token for token in TOKEN.findall(self.globals[name].head) if token[0] == "#"]
        return any(f' "{attribute}"' in self.entries[group] for group in groups)

    def constructors(self, *, working: bool = False) -> list[str]:
        """The entries of `llvm.global_ctors`; with `working`, but for those whose function returns at once."""

        def returns_at_once(entry: str) -> bool:
            function = globals_in(entry.split(", ")[1])
            code = DEBUG_LINE.sub("", self.globals[function[0]].text) if function else ""
            return bool(re.match(r"define.*\n(\S.*\n)?  ret void\b", code))

        listed = self.globals[CONSTRUCTORS].text if CONSTRUCTORS in self.globals else ""
        entries = re.findall(r"\{ i32 -?\d+, [^{}]*\}", listed)
        return [entry for entry in entries if not (working and returns_at_once(entry))]

    def uses(self) -> Edges:
        """The globals that each one names, but in debug info or as an empty constructor."""
        edges = {name: set(globals_in(DEBUG_LINE.sub("", item.text))) - {name} for name, item in self.globals.items()}
        if self.constructors():
            edges[CONSTRUCTORS] = set(globals_in(" ".join(self.constructors(working=True))))
        return edges


def operands(node: str) -> list[str]:
    """The operands of a tuple such as `!{i32 1, !2}`. Any other text has none."""
    inside = re.fullmatch(r"(?:distinct )?!\{(.+)\}", node)
    if not inside:
        return []
    found, depth = [""], 0
    for piece in re.findall(rf'{STRING}|[^"]', inside[1]):
        depth += (piece in "([{<") - (piece in ")]}>")
        if piece == "," and depth == 0:
            found.append("")
        else:
            found[-1] += piece
    return [operand.strip() for operand in found]
