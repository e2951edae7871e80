"""A check that never ends. A separate process imports it, so it uses no Django."""

import re

from scoring.score import build_scorecard


def never_ends(call, *args, **kwargs):
    """Backtracking holds the interpreter's lock, so in a thread it would stop all others."""
    if call.id == "endless":
        re.fullmatch(r"(a+)+b", "a" * 99)
    return build_scorecard(call, *args, **kwargs)


def loops(call, *args, **kwargs):
    while call.id == "endless":
        pass
    return build_scorecard(call, *args, **kwargs)
