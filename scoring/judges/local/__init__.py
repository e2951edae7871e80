"""The judge that needs no key: plain rules and text similarity, for what they can see."""

from scoring.judges.local.judge import LocalJudge

__all__ = ["LocalJudge"]
