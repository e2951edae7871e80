"""A conversation out of a trace, in which each of the model's turns repeats the ones before it.

Langfuse's traces of one session are one call, as are rows in which each history grows out of the
last. So are OpenTelemetry's spans of one `gen_ai.conversation.id`, or else of one trace. A tool's
span overrules the history on whether it failed. A trace is closed once 1,000 newer ones follow it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from scoring.call import Call
from scoring.errors import InputError
from scoring.formats import briefing, chat, items
from scoring.formats.builder import CallBuilder
from scoring.formats.results import body_of, status_of
from scoring.formats.spans import Span
from scoring.formats.words import role_of
from scoring.tools import decoded

MAX_OPEN_TRACES = 1000
"""A file's spans are gathered by trace. One with this many newer traces after it is over."""


class Gatherer:
    """Collects spans, which a file lists in any order, and gives them back a call at a time."""

    def __init__(self) -> None:
        self._groups: dict[str, list[Span]] = {}
        self._sessions: dict[str, str] = {}

    def add(self, spans: Iterable[Span]) -> Iterator[list[Span]]:
        for span in spans:
            if span.session and span.trace not in self._sessions:
                self._sessions[span.trace] = span.session
                earlier = self._groups.pop(span.trace, [])
                self._groups.setdefault(span.session, []).extend(earlier)
            key = self._sessions.get(span.trace, span.trace)
            group = self._groups[key] = self._groups.pop(key, [])
            group.append(span)
        while len(self._groups) > MAX_OPEN_TRACES:
            yield self._close(next(iter(self._groups)))

    def drain(self) -> Iterator[list[Span]]:
        return (self._close(key) for key in list(self._groups))

    def _close(self, key: str) -> list[Span]:
        spans = self._groups.pop(key)
        for span in spans:
            self._sessions.pop(span.trace, None)
        return spans


@dataclass
class _Exchange:
    """One turn of the model: what it was shown, and what it answered."""

    span: Span
    shown: list[Any]
    reply: list[Any]
    instructions: str
    tools: Any


@dataclass
class _Thread:
    """The exchanges of one conversation."""

    exchanges: list[_Exchange]
    history: list[Any]
    """All that came before the last reply."""
    lengths: list[int] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.lengths.append(len(self.history))

    @property
    def items(self) -> list[Any]:
        return [*self.history, *self.exchanges[-1].reply]

    def take(self, exchange: _Exchange) -> bool:
        """Later histories replace replies, since they have only what was really spoken."""
        last, shown = self.exchanges[-1], exchange.shown
        remembers = any(_role(item) == "agent" for item in shown)
        if exchange.span.is_row and shown == last.shown:
            return False
        if self.history and shown[: len(self.history)] == self.history:
            history = shown
        elif remembers and (start := self._overlap(shown)) is not None:
            history = [*self.history[:start], *shown]
        elif remembers and not self.history:
            history = shown
        elif not remembers and exchange.instructions == last.instructions:
            history = [*self.items, *shown]  # The model's maker keeps the history.
        else:
            return False
        self.history = history
        self.exchanges.append(exchange)
        self.lengths.append(len(history))
        return True

    def _overlap(self, shown: list[Any]) -> int | None:
        """Where a history begins that has lost its oldest items, or had its newest changed."""
        for start, item in enumerate(self.history):
            kept = self.history[start:]
            if item == shown[0] and len(shown) >= len(kept):
                steady = max(len(kept) - 2, 1)
                if shown[:steady] == kept[:steady]:
                    return start
        return None


def read(spans: list[Span]) -> list[Call]:
    """One call, unless the spans are rows that hold conversations with nothing in common."""
    spans = sorted(spans, key=lambda span: span.start or 0)
    threads = _threads([span for span in spans if span.kind == "model"]) or _threads(
        [span for span in spans if span.kind == "other" and _holds_messages(span)]
    )
    if not threads:
        raise InputError("the trace holds no messages. Export it with the model's input and output")
    trace_id = next((span.session for span in spans if span.session), spans[0].trace)
    if not all(span.is_row for span in spans):
        main = max(threads, key=lambda thread: (len(thread.exchanges), len(thread.items)))
        return [_call(trace_id, main, spans, [one for one in threads if one is not main])]
    whole = [one for one in threads if not any(_grew_into(one, other) for other in threads)]
    if len(whole) == 1 and len(spans) > 1:
        return [_call(trace_id, whole[0], spans, [])]
    return [_call(one.exchanges[-1].span.id, one, spans, []) for one in whole]


def _threads(spans: list[Span]) -> list[_Thread]:
    threads: list[_Thread] = []
    for exchange in map(_exchange, spans):
        is_empty = not (exchange.shown or exchange.reply)
        if not is_empty and not any(thread.take(exchange) for thread in reversed(threads)):
            threads.append(_Thread([exchange], exchange.shown))
    return threads


def _exchange(span: Span) -> _Exchange:
    shown, given = decoded(span.input), span.briefing
    if isinstance(shown, dict) and not items.is_item(shown):
        given = {"instructions": shown.get("system")} | given | shown
        shown = next((shown[k] for k in ("messages", "input", "contents") if k in shown), shown)
    if not isinstance(shown, list):
        shown = (
            [shown if items.is_item(shown) else {"role": "user", "content": shown}] if shown else []
        )
    # Those further on may be a tool's late results, which have their place in the conversation.
    opening = next((n for n, item in enumerate(shown) if _role(item) != "system"), len(shown))
    instructions = briefing.text_in([given.get("instructions"), *shown[:opening]])
    reply = chat.replies_in(span.output)
    if shown and reply[: len(shown)] == shown:  # A graph's output is its whole state.
        reply = reply[len(shown) :]
    return _Exchange(span, shown[opening:], reply, instructions, given.get("tools"))


def _call(call_id: str, thread: _Thread, spans: list[Span], others: list[_Thread]) -> Call:
    draft = items.transcribe(thread.items)
    for exchange in thread.exchanges:
        draft.instruct(exchange.instructions)
        for tool in briefing.tools_in(exchange.tools):
            draft.describe(**tool)
    draft.records_tools |= bool(draft.tools)
    _add_tool_spans(draft, thread, [span for span in spans if span.kind == "tool"])
    if strays := sum(len(other.exchanges) for other in others if not _is_analysis(other)):
        draft.miss("model turns outside the main conversation", "unknown", strays)
    last = thread.exchanges[-1]
    if not last.reply and last.span.error is None:
        draft.miss("a last reply that the trace does not hold", "agent")
    # The last history holds all that came before it, so only what is lost from there on is lost.
    ending = spans[next(n for n, span in enumerate(spans) if span is last.span) :]
    lost = sum(s.kind == "model" and not s.input and s.error is None for s in ending)
    if lost := lost + sum(span.kind == "unread" for span in spans):
        draft.miss("steps of the trace with no readable content", "unknown", lost)
    start = next((span.start for span in spans if span.start), None)
    return draft.finish(id=call_id, started_at=start and datetime.fromtimestamp(start, UTC))


def _add_tool_spans(draft: CallBuilder, thread: _Thread, spans: list[Span]) -> None:
    """A tool's own span knows how it went, and of calls that the model's history leaves out."""
    unmatched = list(draft.tool_calls)
    for span in spans:
        named = [one for one in unmatched if one["name"] == span.name]
        same_id = [one for one in unmatched if one["id"] == span.call_id]
        if tool_call := next(iter(same_id or named), None):
            unmatched = [one for one in unmatched if one is not tool_call]
        else:
            draft.request(span.name, span.input, span.call_id)
            tool_call = draft.tool_calls[-1]
            tool_call["after_turn"] = _turns_before(thread, span)
        if span.error is not None or (tool_call["status"] == "unknown" and span.output is not None):
            result = body_of(span.output) or tool_call.get("result") or span.error
            status = status_of(result, span.name, succeeded=span.error is None)
            tool_call.update(result=result, status=status)
    draft.tool_calls.sort(key=lambda tool_call: tool_call["after_turn"])


def _turns_before(thread: _Thread, span: Span) -> int:
    later = (
        length
        for exchange, length in zip(thread.exchanges, thread.lengths, strict=True)
        if (exchange.span.start or 0) >= (span.start or 0)
    )
    return len(items.transcribe(thread.items[: next(later, None)]).turns)


def _holds_messages(span: Span) -> bool:
    shown = decoded(span.input)
    is_exchange = isinstance(shown, str) and isinstance(span.output, str)
    return is_exchange or items.are_items(
        shown.get("messages") if isinstance(shown, dict) else shown
    )


def _grew_into(one: _Thread, other: _Thread) -> bool:
    size = len(one.history)
    return len(other.history) > size and other.history[:size] == one.history


def _is_analysis(thread: _Thread) -> bool:
    """A model that answers in JSON is sorting or summing up, and not talking to the caller."""
    replies = [reply for exchange in thread.exchanges for reply in exchange.reply]
    draft = chat.transcribe(replies)
    return not draft.tool_calls and all(
        not isinstance(decoded(turn["text"]), str) for turn in draft.turns
    )


def _role(item: object) -> str | None:
    return role_of(str(item.get("role") or item.get("type"))) if isinstance(item, dict) else None
