"""Asking Claude: one client, one reading of its replies and errors, and one price list."""

from scoring.llm.client import BatchProgress, Claude, has_key
from scoring.llm.pricing import priced, total_usage
from scoring.llm.replies import ModelError, Reply, ToolUse

__all__ = [
    "BatchProgress",
    "Claude",
    "ModelError",
    "Reply",
    "ToolUse",
    "has_key",
    "priced",
    "total_usage",
]
