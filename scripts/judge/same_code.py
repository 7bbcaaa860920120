"""Whether two listings have the same code, however their types, metadata and attributes are numbered.

Each surviving global is read beside its original, and so is whatever the two refer to in the same place.
"""

import re
from collections.abc import Collection
from itertools import zip_longest

from . import nameless
from .harness import require
from .listing import (
    COMDAT,
    CONSTRUCTORS,
    DEBUG_LINE,
    LINKAGE,
    NAME,
    STRING,
    TOKEN,
    Global,
    Listing,
    globals_in,
    is_named,
    key,
    operands,
)


def require_same_code(
    old: Listing,
    new: Listing,
    gone: Collection[str] = (),
    *,
    renamed: bool = False,
    keeps_labels: bool = False,
    undebugged: bool = False,
) -> "Comparison":
    """`new` must be `old` less exactly the globals in `gone`, and perhaps with more of them internal.

    With `renamed`, names may differ, and those in alias info must go unless it `keeps_labels`. With `undebugged`, debug
    info may be missing. The result can compare more.
    """
    require(old.header == new.header, f"the target or the module's assembly became {new.header}")
    expected = [item for item in compared(old, undebugged) if item.name not in gone]
    found = compared(new, undebugged)
    if not renamed:
        difference = {item.name for item in expected} ^ {item.name for item in found}
        require(not (wrong := sorted(filter(is_named, difference))), f"kept or lost wrongly: {wrong[:5]}")
    require(len(expected) == len(found), f"{len(found)} globals stay, not {len(expected)}")

    # Survivors keep their order, which is all there is to know the nameless by.
    pairs = list(zip(expected, found, strict=True))
    comparison = Comparison(old, new, {first.name: second.name for first, second in pairs}, renamed, undebugged)
    comparison.unlabelled = renamed and not keeps_labels
    for first, second in pairs:
        comparison.globals(first, second)
    comparison.named_metadata()
    return comparison


def compared(listing: Listing, undebugged: bool) -> list[Global]:
    """The globals. LLVM's reader declares intrinsics again as it upgrades them, so those have no order but by name."""
    items = [item for item in listing.globals.values() if not (undebugged and item.name.startswith("llvm.dbg."))]
    return sorted(items, key=lambda item: item.name if item.name.startswith("llvm.") else "")


class Comparison:
    def __init__(self, old: Listing, new: Listing, images: dict[str, str], renamed: bool, undebugged: bool) -> None:
        self.old, self.new, self.renamed, self.undebugged = old, new, renamed, undebugged
        self.unlabelled = False
        #: What each surviving global is called in `new`.
        self.images = images
        #: For the body at hand: what each value is called in `new`, and the values that have the name of a type.
        self.locals: dict[str, str] = {}
        self.shadowed: set[str] = set()
        self.seen: set[tuple[str, str]] = set()
        self.pending: list[tuple[str, str]] = []

    def globals(self, first: Global, second: Global) -> None:
        require(self.renamed or first.name == second.name or not is_named(first.name), f"{first.name} has moved")
        require(first.linkage == second.linkage or second.is_local, f"{first.name} became {second.linkage}")
        texts = [self.code(first), self.code(second)]
        if first.name == CONSTRUCTORS and len(self.old.constructors()) != len(self.new.constructors()):
            texts = ["\n".join(self.old.constructors(working=True)), "\n".join(self.new.constructors())]
        self.check(f"the definition of {first.name}", *texts)

    def named_metadata(self) -> None:
        """All but the lists that lose rows, which the validator and `promises` look after."""
        for name, rows in self.old.named_metadata.items():
            is_debug_info = name.startswith("llvm.dbg.") or name in ("llvm.module.flags", "llvm.gcov")
            if not name.startswith(("dx.", "hlsl.")) and not (self.undebugged and is_debug_info):
                self.check(f"!{name}", "\n".join(rows), "\n".join(self.new.named_metadata.get(name, [])))

    def code(self, item: Global) -> str:
        head, _, body = item.text.partition("\n")
        head = COMDAT.sub("", LINKAGE.sub("", head))
        if self.renamed:
            # LLVM 3.7 does not print a nameless parameter, and no version a nameless first block.
            head = re.sub(rf"(?<![,(]) %{NAME}(?=[,)])", "", head)
            body = re.sub(rf"\A{NAME}:\n", "", body)
        text = "\n".join([head, re.sub(rf"^({NAME}):", r"%\1:", body, flags=re.M)])
        if self.undebugged:
            text = re.sub(r",? !(dbg|llvm\.loop|heapallocsite|DIAssignID) !\d+", "", DEBUG_LINE.sub("", text))
        return text

    def check(self, what: str, old_text: str, new_text: str) -> None:
        self.locals = {}
        self.shadowed = set(re.findall(rf"^ *(%{NAME})(?: =|:)", old_text, re.M)) & self.old.entries.keys()
        for first, second in zip_longest(old_text.split("\n"), new_text.split("\n"), fillvalue=""):
            # Debug info may describe what is gone, and then has a stand-in for it.
            is_excused = DEBUG_LINE.match(first + "\n") and DEBUG_LINE.match(second + "\n") and self.names_dead(first)
            require(is_excused or self.agree(first, second), f"{what} changed: {first} became {second}")
        require(len(set(self.locals.values())) == len(self.locals), f"{what} changed: two values became one")
        self.shadowed = set()
        while self.pending:
            old_token, new_token = self.pending.pop()
            first, second = self.old.entries[old_token], self.new.entries[new_token]
            if self.unlabelled:
                first = nameless.node(self.old, old_token)
            require(self.entries_agree(first, second), f"{what} changed: {first} became {second}")

    def names_dead(self, text: str) -> bool:
        return "@" in text and any(name not in self.images for name in globals_in(text))

    def entries_agree(self, first: str, second: str) -> bool:
        if "!DICompileUnit(" in first:
            # Its lists lose what describes the dead.
            first, second = (
                re.sub(r", (enums|retainedTypes|subprograms|globals|imports): !\d+", "", unit)
                for unit in (first, second)
            )
        if self.renamed and first.startswith(("!{", "distinct !{")):
            first, second = (re.sub(rf"!{STRING}", "!name", node) for node in (first, second))
        if not self.names_dead(first):
            return self.agree(first, second)
        if not operands(first):
            # A debug node leaves out the field that named the dead global.
            return first.partition("(")[0] == second.partition("(")[0]
        pairs = zip_longest(operands(first), operands(second), fillvalue="")
        return all(new == "null" if self.names_dead(old) else self.agree(old, new) for old, new in pairs)

    def agree(self, first: str, second: str) -> bool:
        old_pieces, new_pieces = TOKEN.split(first), TOKEN.split(second)
        if old_pieces[::2] != new_pieces[::2]:
            return False
        tokens = zip(old_pieces[1::2], new_pieces[1::2], strict=True)
        return all(self.tokens_agree(old, new) for old, new in tokens)

    def tokens_agree(self, old: str, new: str) -> bool:
        if old[0] != new[0] or old[0] == '"':
            return old == new
        if old[0] == "@":
            return self.images.get(key(old)) == key(new)
        if old[0] == "%":
            is_numbered = old[1:].isdigit()
            if not self.renamed and not is_numbered and old != new:
                return False
            if old not in self.old.entries:
                return self.locals.setdefault(old, new) == new if self.renamed else old == new
            # A token can stand for a type and a value at once, and a type inside a target type may have none.
            may_be_value = is_numbered or old in self.shadowed
            if (may_be_value and (self.renamed or old == new)) or new == "%unnamed":
                return True
        if new not in self.new.entries:
            return False
        if (old, new) not in self.seen:
            self.seen.add((old, new))
            self.pending.append((old, new))
        return True
