"""What `--strip names` is to make of the metadata that holds names, worked out from a disassembly."""

from .listing import Listing


def node(listing: Listing, token: str) -> str:
    """The text of an entry once it has lost its names."""
    text, operands = listing.entries[token], listing.node(token)
    are_strings = [operand.startswith('!"') for operand in operands[1:]]
    if are_strings in ([True], [False, True]) and operands[0] == token:
        # A domain of alias scopes loses its label, and so does a scope, which has its domain before that.
        return text.replace(f", {operands[-1]}", "")
    if "dx.entryPoints" not in listing.named_metadata:
        return text
    if is_access_type(listing, token) and operands[0].startswith(('!"?', '!"_ZTS')):
        return node(listing, operands[1])
    if len(operands) > 2 and operands[0] != operands[1] and all(is_access_type(listing, one) for one in operands[:2]):
        # An access no longer says which struct it is within.
        return f"!{{{', '.join([operands[1], operands[1], 'i64 0', *operands[3:]])}}}"
    return text


def is_access_type(listing: Listing, token: str) -> bool:
    operands = listing.node(token)
    if not operands or not operands[0].startswith('!"'):
        return False
    return operands[0].endswith(' TBAA"') if len(operands) == 1 else is_access_type(listing, operands[1])
