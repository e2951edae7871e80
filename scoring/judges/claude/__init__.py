"""The Claude judge: one structured request a call, with every citation checked."""

from scoring.judges.claude.judge import MAX_BATCH_CALLS, ClaudeJudge

__all__ = ["MAX_BATCH_CALLS", "ClaudeJudge"]
