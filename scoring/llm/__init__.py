"""Asking a language model. `Model` is the interface, and `providers` has a module for each."""

from scoring.llm.connection import Connection, Connections
from scoring.llm.errors import ModelError, UnusableAnswerError
from scoring.llm.messages import Message, Reply, Request, Tool, ToolResult, ToolUse
from scoring.llm.model import Model
from scoring.llm.providers import FIRST_PROVIDER, PROVIDERS, default_provider, make_model
from scoring.llm.usage import Usage, total_usage
