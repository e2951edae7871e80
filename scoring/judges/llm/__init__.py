"""The model judge: one structured request a call, with every citation checked."""

from scoring.judges.llm.judge import MAX_BATCH_CALLS, ModelJudge
