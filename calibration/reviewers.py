"""Agreement between two reviewers, which bounds what any judge can be shown to reach."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from calibration.confusion import cohens_kappa
from calibration.rates import Rate


@dataclass(frozen=True)
class ReviewerAgreement:
    agreement: Rate
    kappa: float | None


def reviewer_agreement(failed: Iterable[tuple[bool, bool]]) -> ReviewerAgreement:
    """Each item says whether the first and the second reviewer failed one doubly labelled call."""
    seen = Counter(failed)
    both, neither = seen[True, True], seen[False, False]
    return ReviewerAgreement(
        Rate.of(both + neither, seen.total()),
        cohens_kappa(both, seen[True, False], seen[False, True], neither),
    )
