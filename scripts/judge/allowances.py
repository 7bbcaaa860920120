"""Each place where dxtrim and a judge may disagree though no rule says so: by case, then by symbol, with the reason.

A check fails on any other difference, and on an allowance that its case no longer needs.
"""

#: Dead definitions that stay.
STAYS: dict[str, dict[str, str]] = {
    "ir-dead-flag-source": {"deadDouble": "nothing else explains the doubles flag, and there is no RDAT to say more"},
}

#: Functions, resources and feature bits that only one of dxtrim and `dxc -exports` keeps.
UNLIKE_DXC: dict[str, dict[str, str]] = {
    case: {
        "_GLOBAL__sub_I_input.hlsl": "without a reader of the static, dxc optimizes its constructor away",
        "Tuning": "only that constructor reads it",
    }
    for case in ("lib-static-initialiser", "lib-static-initialiser-unread")
}

#: Exports that dxtrim must refuse to leave on their own.
REFUSED_ALONE: dict[str, dict[str, str]] = {
    "flags-may-alias": {"storeBound": "-res-may-alias"},
}
