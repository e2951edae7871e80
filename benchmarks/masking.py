"""Recall and false hits of masking, on public calls whose own records say what is personal.

    python -m benchmarks.masking DATA [--development]

DATA holds tau-bench/ (MIT licence, Sierra and others) and eva/ (MIT licence, ServiceNow). A third
of the callers, chosen by a hash of their surname, are for development; the rest are held out.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

from benchmarks.eva_convert import read_eva
from scoring.call import Call
from scoring.fingerprint import fingerprint
from scoring.formats import read_calls
from scoring.privacy.mask import Mask
from scoring.privacy.removal import call_without_secrets
from scoring.tools import decoded

KEYS = {
    "first_name": "names",
    "last_name": "names",
    "email": "emails",
    "phone": "phones",
    "address1": "addresses",
}
WORD = re.compile(r"\[[A-Z]+_\d+\]|[^\W_]+")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--development", action="store_true", help="and list the errors")
    options = parser.parse_args()
    calls = [call for call in _calls(options.data) if _is_developed_on(call) == options.development]
    changed = sum(call_without_secrets(call) is not call for call in calls)
    print(f"{len(calls)} calls. Removal changed {changed}; none holds a card or id number.")
    began = time.process_time()
    for title, has_records in (("With records", True), ("Speech alone", False)):
        counts, errors = Counter[str](), Counter[str]()
        for call in calls:
            given = call if has_records else Call(id=call.id, turns=call.turns)
            _count(call, Mask().call(given), counts, errors)
        print(title)
        for kind in dict.fromkeys(KEYS.values()):
            print(f"  {kind}: {counts[f'{kind} hidden']} of {counts[kind]} mentions hidden")
        print(f"  other words hidden: {counts['other hidden']} of {counts['other']}")
        if options.development:
            print(" ", errors.most_common(60))
    print(f"{(time.process_time() - began) / len(calls):.2f} s of processor time a call, for both")


def _calls(data: Path) -> Iterator[Call]:
    for path in sorted(data.glob("tau-bench/*/*.json")):
        with path.open("rb") as file:
            found = (one for one in read_calls(file, path.name) if isinstance(one, Call))
            yield from (call for call in found if any(_details(call)))
    yield from (one.call for one in read_eva(data) if any(_details(one.call)))


def _details(call: Call) -> Iterator[tuple[str, str]]:
    def walk(value: Any, key: str) -> Iterator[tuple[str, str]]:
        value = decoded(value)
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else ((key, one) for one in value)
            for name, item in items:
                yield from walk(item, name)
        elif key in KEYS and value:
            yield key, str(value)

    return walk([[tool.arguments, tool.result] for tool in call.tool_calls or ()], "")


def _is_developed_on(call: Call) -> bool:
    surname = next((value for key, value in _details(call) if key == "last_name"), "")
    return int(fingerprint(surname.lower()), 16) % 3 == 0


def _count(call: Call, masked: Call, counts: Counter[str], errors: Counter[str]) -> None:
    """A mention is the recorded value, as written there. It is hidden if all of its words are."""
    details = {(KEYS[key], tuple(WORD.findall(value.lower()))) for key, value in _details(call)}
    for turn, shown in zip(call.turns, masked.turns, strict=True):
        words = WORD.findall(turn.text)
        blocks = SequenceMatcher(None, words, WORD.findall(shown.text), autojunk=False)
        left = {at + n for at, _, size in blocks.get_matching_blocks() for n in range(size)}
        lowered, personal = [word.lower() for word in words], set[int]()
        for kind, value in sorted(details, key=lambda detail: -len(detail[1])):
            for at in range(len(words)):
                places = set(range(at, at + len(value)))
                if tuple(lowered[at : at + len(value)]) == value and not places <= personal:
                    personal |= places
                    counts.update([kind, *[f"{kind} hidden"] * left.isdisjoint(places)])
                    errors.update([f"missed {' '.join(value)}"] * (not left.isdisjoint(places)))
        others = set(range(len(words))) - personal
        counts.update({"other": len(others), "other hidden": len(others - left)})
        errors.update(words[at] for at in others - left)


if __name__ == "__main__":
    main()
