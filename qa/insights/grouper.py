"""Giving each finding its pattern.

A finding joins the oldest pattern whose first finding was worded much the same, or else starts
one. Nothing is ever refitted, so a pattern keeps its key and its meaning as calls arrive.
"""

import math
import re
from collections import defaultdict
from collections.abc import Collection

import mmh3

from qa.insights.models import Pattern
from scoring.scorecard import Deduction
from scoring.speech.words import word_set

SIMILAR = 0.4
MOST_IN_A_GROUP = 6
# What tells one call from another: quotations, numbers, and names after a sentence's first word.
_PARTICULARS = re.compile(r"“[^”]*”|\"[^\"]*\"|\S*\d\S*|(?<=[\w,] )[A-Z]\w+")
# Nearly every reason names the agent and the caller.
_COMMON = word_set(
    "agent caller about after again against all already also although an and another any are as at "
    "back be because been before being both but by call can could do done each either even "
    "for found from get give had has have he her him his how if in into is it its last made may "
    "more much must name neither never no nor not nothing of off on once one only or other our out "
    "over own same she should so some something still such take than that the their them then "
    "there these they this those though three through to too two under until up was we were what "
    "when where whether which while who why will with without would yet you your"
)


class Grouper:
    """Use it only while holding the agent's turn at counting."""

    def __init__(self, agent_id: int) -> None:
        self._agent_id = agent_id
        self._groups: dict[tuple[str, str, str], list[Pattern]] = defaultdict(list)
        for pattern in Pattern.objects.filter(agent=agent_id):
            self._groups[pattern.criterion, pattern.intent, pattern.step].append(pattern)

    def pattern_of(self, deduction: Deduction, intent: str, kept: Collection[int] = ()) -> Pattern:
        """`kept` are the patterns of a call that has since lost its words."""
        group = self._groups[deduction.criterion, intent, deduction.step]
        if known := next((pattern for pattern in group if pattern.pk in kept), None):
            return known
        features = _features(_PARTICULARS.sub(" ", deduction.reason[:1000]))
        likeness = [_cosine(features, pattern.features) for pattern in group]
        for pattern, value in zip(group, likeness, strict=True):
            if value >= SIMILAR:
                return pattern
        if len(group) >= MOST_IN_A_GROUP:
            return group[likeness.index(max(likeness))]
        group.append(
            Pattern.objects.create(
                agent_id=self._agent_id,
                criterion=deduction.criterion,
                intent=intent,
                step=deduction.step,
                features=sorted(features),
            )
        )
        return group[-1]


def _features(text: str) -> frozenset[int]:
    """Stored patterns hold these hashes. scikit-learn gives the same ones, but takes 65 MB."""
    words = set(re.findall(r"\w\w+", text.lower())) - _COMMON
    return frozenset(abs(mmh3.hash(word)) % 2**16 for word in words)


def _cosine(one: frozenset[int], other: list[int]) -> float:
    """A finding with no words of its own is like any other of its criterion."""
    if not one or not other:
        return 1.0 if not one else 0.0
    return len(one.intersection(other)) / math.sqrt(len(one) * len(other))
