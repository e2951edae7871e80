"""Whether one judge is better than another on the same calls, or only luckier."""

from dataclasses import dataclass
from typing import Literal

ALPHA = 0.05


@dataclass(frozen=True)
class Gain:
    """McNemar's exact test. Only the calls on which one judge alone is right say anything."""

    better: int
    worse: int
    tries: int = 1
    """How many versions have been tried on these labels. One of many will look good by chance."""

    @property
    def p(self) -> float:
        """Two-sided, before the tries are allowed for."""
        from scipy.special import bdtr

        return min(2 * float(bdtr(min(self.better, self.worse), self.better + self.worse, 0.5)), 1)

    @property
    def alpha(self) -> float:
        return ALPHA / max(self.tries, 1)

    @property
    def verdict(self) -> Literal["better", "worse", "not_enough_evidence"]:
        """Nobody picks a version for looking bad, so a loss gets no allowance for the tries."""
        if self.better > self.worse:
            return "better" if self.p <= self.alpha else "not_enough_evidence"
        return "worse" if self.p <= ALPHA else "not_enough_evidence"
