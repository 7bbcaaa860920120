"""Which globals of finished DXIL must survive, worked out from DXC's disassembly by the rules of docs/liveness.md."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from .listing import CONSTRUCTORS, Edges, Listing, globals_in, reachable

# The tags of an entry's properties, and then those of a node's output.
HULL_STATE, NODE_ID, SHARED_INPUT, NODE_OUTPUTS = 3, 15, 17, 21
OUTPUT_ID, OUTPUT_ARRAY_SIZE = 0, 5
#: The lists whose rows go with what they describe.
WEAK_LISTS = {"dx.entryPoints", "dx.resources", "dx.typeAnnotations"}


class Entry(NamedTuple):
    """The operands of an entry's tuple."""

    function: str
    name: str
    signatures: str
    resources: str
    properties: str


class NodeId(NamedTuple):
    name: str
    place: int


def integer(operand: str) -> int:
    return int(operand.split()[-1]) & 0xFFFFFFFF


class Program:
    def __init__(self, listing: Listing) -> None:
        self.listing = listing
        self.uses = listing.uses()
        #: By function.
        self.entries: dict[str, Entry] = {}
        #: Each hull shader's patch-constant function. That of a pass-through hull shader is under "".
        self.patch_functions: dict[str, str] = {}
        for row in listing.named_metadata["dx.entryPoints"]:
            entry = Entry(*listing.node(row))
            function = "".join(globals_in(entry.function))
            if function:
                self.entries[function] = entry
            if state := self._tagged(entry.properties).get(HULL_STATE):
                self.patch_functions[function] = globals_in(listing.node(state)[0])[0]

    @property
    def is_library(self) -> bool:
        return self.listing.node(self.listing.named_metadata["dx.shaderModel"][0])[0] == '!"lib"'

    @property
    def offered(self) -> set[str]:
        """The roots when no option narrows them."""
        exports = {name for name, item in self.listing.globals.items() if item.is_export and self.is_library}
        return exports | self.entries.keys()

    def survivors(self, roots: Iterable[str], *, binds_by_row: bool = False, needs_hull: bool = True) -> set[str]:
        """`binds_by_row` is for a container whose PSV0 lists every resource."""
        lists = {name for name, item in self.listing.globals.items() if "appending" in item.linkage}
        if self.listing.constructors() and not self.listing.constructors(working=True):
            # DXC never writes an empty list.
            lists.remove(CONSTRUCTORS)
        graphs = [self.uses, {hull: {patch} for hull, patch in self.patch_functions.items()}, self._node_edges()]

        live = reachable(["", *roots, *lists, *self._pinned_by_metadata(binds_by_row)], *graphs)
        for hull, patch in self.patch_functions.items() if needs_hull else []:
            is_served = any(other in live for other, its_patch in self.patch_functions.items() if its_patch == patch)
            if patch in live and not is_served:
                live |= reachable([hull], *graphs)
        return live - {""}

    def _pinned_by_metadata(self, binds_by_row: bool) -> set[str]:
        def under(name: str) -> set[str]:
            return self.listing.globals_under(" ".join(self.listing.named_metadata.get(name, [])))

        pinned: set[str] = set()
        for name in self.listing.named_metadata:
            if name.startswith("dx.") and name not in WEAK_LISTS:
                pinned |= under(name)
        binds_by_number = {"dx.op.createHandle", "dx.op.createHandleFromBinding"} & self.listing.globals.keys()
        if binds_by_row or binds_by_number or not self.is_library:
            return pinned | under("dx.resources")
        in_code = reachable([name for name, item in self.listing.globals.items() if item.has_body], self.uses)
        return pinned | (under("dx.resources") - in_code)

    def _node_edges(self) -> Edges:
        properties = {function: self._tagged(entry.properties) for function, entry in self.entries.items()}
        ids = {function: self._node_id(tags[NODE_ID]) for function, tags in properties.items() if NODE_ID in tags}

        def nodes_at(operand: str, count: int) -> set[str]:
            name, first = self._node_id(operand)
            return {node for node, (its_name, place) in ids.items() if its_name == name and 0 <= place - first < count}

        edges: Edges = defaultdict(set)
        for function, tags in properties.items():
            for other in nodes_at(tags[SHARED_INPUT], 1) if SHARED_INPUT in tags else []:
                edges[function].add(other)
                edges[other].add(function)
            for output in map(self._tagged, self.listing.node(tags.get(NODE_OUTPUTS, "null"))):
                if OUTPUT_ID in output:
                    edges[function] |= nodes_at(output[OUTPUT_ID], integer(output.get(OUTPUT_ARRAY_SIZE, "1")) or 1)
        return edges

    def _node_id(self, operand: str) -> NodeId:
        name, place = self.listing.node(operand)
        return NodeId(name, integer(place))

    def _tagged(self, operand: str) -> dict[int, str]:
        row = self.listing.node(operand)
        return dict(zip(map(integer, row[::2]), row[1::2], strict=True))
