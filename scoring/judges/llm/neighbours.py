"""The labelled calls that are most like a given one, by the rarer words that they share.

Words, and not the sentence model, so that every machine makes the same request of the same call.
"""

import math
from collections import Counter
from functools import lru_cache

from scoring.call import Call
from scoring.judges.base import Example
from scoring.judges.lessons import Lessons
from scoring.speech.words import words_of

SHOWN = 3


def nearest_examples(call: Call, lessons: Lessons) -> list[Example]:
    """Never the call itself or a copy of it, whose label would give the answer away."""
    rarity, known = _index(lessons)
    words = _words(call)

    def likeness(pair: tuple[Example, set[str]]) -> float:
        own = pair[1]
        length = math.sqrt(math.fsum(rarity[word] for word in own))
        return math.fsum(rarity[word] for word in own & words) / (length or 1)

    itself = (call.id, call.metadata.get("planted_from"))
    others = (pair for pair in known if pair[0].call.id not in itself and pair[1] != words)
    return [example for example, _ in sorted(others, key=likeness, reverse=True)[:SHOWN]]


@lru_cache(maxsize=8)
def _index(lessons: Lessons) -> tuple[dict[str, float], list[tuple[Example, set[str]]]]:
    known = [(example, _words(example.call)) for example in lessons.examples]
    counts = Counter(word for _, words in known for word in words)
    return {word: math.log((len(known) + 1) / n) ** 2 for word, n in counts.items()}, known


def _words(call: Call) -> set[str]:
    spoken = {word for turn in call.turns for word in words_of(turn.text)}
    return spoken | {f"{tool.name}:{tool.status}" for tool in call.tool_calls or ()}
