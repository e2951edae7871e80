"""Asks Claude about a call, and accepts the answer only if its citations hold."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Self

from scoring.call import Call, Speaker
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.judges.base import Example, JudgeError, Usage, Verdict
from scoring.judges.citations import QUOTED_SPEAKER, citation_problems, find_quote
from scoring.judges.claude import prompt
from scoring.judges.claude.answer import Answer, answer_schema
from scoring.llm import BatchProgress, Claude, ModelError, Reply, priced, total_usage
from scoring.llm.client import Request, cached, output_config
from scoring.phones import country_of_zone
from scoring.privacy import masking
from scoring.privacy.masking import Mask, masks
from scoring.privacy.name_model import CannotMaskError
from scoring.rubric import Rubric

MAX_ANSWER_TOKENS = 16_000
MAX_BATCH_CALLS = 2_000
"""Each request repeats the prefix, and a batch may not pass 256 MB."""

# Assumptions behind estimates, not measurements. The answer includes the model's thinking.
CHARACTERS_A_TOKEN = 3
ANSWER_TOKENS = 2_000


class ClaudeJudge:
    def __init__(
        self,
        model: str,
        *,
        examples: Sequence[Example] = (),
        mask: bool | None = None,
        timeout_s: float = 180,
        retries: int = 2,
    ) -> None:
        self.model = model
        self.mask = masks(mask)
        self._hears_real_calls = True
        self._claude = Claude(model, timeout_s, retries)
        self._examples = sorted(examples, key=lambda example: example.call.id)
        self._prefixes: dict[str, str] = {}

    def for_invented_calls(self) -> Self:
        """The same version, for scenario runs. Only its examples are then masked."""
        judge = copy(self)
        judge._hears_real_calls = False
        return judge

    def version(self, rubric: Rubric) -> str:
        prefix = prompt.rubric_prefix(rubric, self._examples)
        parts = (
            self.model,
            prefix,
            prompt.REMINDER,
            prompt.CORRECTION,
            self.mask and masking.REVISION,
        )
        return f"claude@{fingerprint(*parts)[:12]}"

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        with _as_judge_error():
            reply = self._claude.send(self._request(call, rubric))
        return self._verdict(reply, call, rubric)

    def estimate(self, calls: Iterable[Call], rubric: Rubric, *, batch: bool = False) -> Usage:
        """Roughly what judging these calls in one run would use. It makes no request."""
        prefix = len(prompt.rubric_prefix(rubric, self._examples)) + len(str(answer_schema(rubric)))
        count = own = shared = 0
        for call in calls:
            count += 1
            own += len(prompt.call_block(call, rubric.facts))
            shared = shared or prefix + len(prompt.facts_block(call, rubric))
        tokens = Usage(
            input_tokens=own // CHARACTERS_A_TOKEN,
            output_tokens=count * ANSWER_TOKENS,
            cache_write_tokens=shared // CHARACTERS_A_TOKEN,
            cache_read_tokens=shared // CHARACTERS_A_TOKEN * max(count - 1, 0),
        )
        return priced(tokens, self.model, batch=batch)

    def submit(self, calls: Sequence[Call], rubric: Rubric) -> str:
        """Start a Message Batch, and return the id to `poll` and then `collect` it by."""
        if not 1 <= len(calls) <= MAX_BATCH_CALLS:
            raise InputError(f"a batch holds from 1 to {MAX_BATCH_CALLS:,} calls")
        requests = (self._request(call, rubric) for call in calls)
        with _as_judge_error():
            return self._claude.submit({fingerprint(request): request for request in requests})

    def poll(self, batch_id: str) -> BatchProgress:
        with _as_judge_error():
            return self._claude.poll(batch_id)

    def cancel(self, batch_id: str) -> None:
        with _as_judge_error():
            self._claude.cancel(batch_id)

    def collect(
        self, batch_id: str, calls: Sequence[Call], rubric: Rubric
    ) -> list[Verdict | JudgeError]:
        """The outcome for each call, in order. A bad citation is asked again outside the batch.

        Answers are found by what was asked, so a call that has changed since gets no stale one.
        """
        with _as_judge_error():
            replies = self._claude.collect(batch_id)
        outcomes: list[Verdict | JudgeError] = []
        for call in calls:
            key = fingerprint(self._request(call, rubric))
            reply = replies.get(key) or ModelError(
                "The batch has no answer for it.", retryable=True
            )
            try:
                if isinstance(reply, ModelError):
                    raise _judge_error(reply)
                # Calls that read alike share one answer, which was paid for once.
                replies[key] = Reply(reply.content, Usage())
                outcomes.append(self._verdict(reply, call, rubric))
            except JudgeError as error:
                outcomes.append(error)
        return outcomes

    def _mask(self, rubric: Rubric) -> Mask:
        country = country_of_zone(rubric.facts.time_zone)
        return Mask(hides=self.mask, public=rubric.facts.model_dump_json(), country=country)

    def _shown(self, call: Call, mask: Mask) -> Call:
        with _as_judge_error():
            return mask.call(call) if self._hears_real_calls else call

    def _prefix(self, rubric: Rubric) -> str:
        if rubric.version not in self._prefixes:
            with _as_judge_error():
                examples = [
                    example.model_copy(update={"call": self._mask(rubric).call(example.call)})
                    for example in self._examples
                ]
            self._prefixes[rubric.version] = prompt.rubric_prefix(rubric, examples)
        return self._prefixes[rubric.version]

    def _request(self, call: Call, rubric: Rubric) -> Request:
        shown = self._shown(call, self._mask(rubric))
        block = prompt.call_block(shown, rubric.facts.for_call(call))
        return {
            "max_tokens": MAX_ANSWER_TOKENS,
            "system": [
                cached(self._prefix(rubric)),
                cached(prompt.facts_block(shown, rubric)),
            ],
            "messages": [{"role": "user", "content": f"{block}\n\n{prompt.REMINDER}"}],
            "output_config": output_config(answer_schema(rubric)),
        }

    def _verdict(self, reply: Reply, call: Call, rubric: Rubric) -> Verdict:
        mask = self._mask(rubric)
        shown, usage = self._shown(call, mask), reply.usage
        verdict, problems = _checked(reply, shown, rubric)
        if problems:
            request = self._request(call, rubric)
            correction = prompt.CORRECTION.format(problems="\n".join(f"- {p}" for p in problems))
            request["messages"] += [reply.as_message()] if reply.text.strip() else []
            request["messages"].append({"role": "user", "content": correction})
            with _as_judge_error(already_spent=usage):
                reply = self._claude.send(request)
            usage = total_usage([usage, reply.usage])
            verdict, problems = _checked(reply, shown, rubric)
        if problems:
            causes = "; ".join(problems[:3])
            raise JudgeError(f"Claude's answer failed its checks twice: {causes}", usage=usage)
        return _verbatim(verdict, call, shown, mask).model_copy(update={"usage": usage})


def _checked(reply: Reply, call: Call, rubric: Rubric) -> tuple[Verdict, list[str]]:
    try:
        verdict = reply.parsed(Answer).verdict(rubric)
    except ModelError as error:
        return Verdict(), [str(error)]
    return verdict, citation_problems(verdict, call, rubric)


def _verbatim(verdict: Verdict, call: Call, shown: Call, mask: Mask) -> Verdict:
    """With each quote exactly as the transcript has it, and no placeholder left."""

    def exact(quote: str, turns: Sequence[int], speaker: Speaker | None) -> str:
        for number in turns:
            if found := find_quote(quote, shown, [number], speaker):
                text = call.turns[number - 1].text
                return mask.original(found, text) or text
        return quote

    events = [
        event.model_copy(
            update={
                "quote": exact(event.quote, event.turns, QUOTED_SPEAKER.get(event.criterion)),
                "reason": mask.reveal(event.reason),
            }
        )
        for event in verdict.events
    ]
    claims = [
        c.model_copy(update={"quote": exact(c.quote, [c.turn], "agent")}) for c in verdict.claims
    ]
    steps = [step.model_copy(update={"reason": mask.reveal(step.reason)}) for step in verdict.steps]
    return verdict.model_copy(
        update={"events": tuple(events), "claims": tuple(claims), "steps": tuple(steps)}
    )


@contextmanager
def _as_judge_error(already_spent: Usage | None = None) -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        raise _judge_error(error, already_spent) from error
    except CannotMaskError as error:
        raise JudgeError(str(error), retryable=True) from error


def _judge_error(error: ModelError, already_spent: Usage | None = None) -> JudgeError:
    spent = [usage for usage in (already_spent, error.usage) if usage]
    return JudgeError(
        str(error),
        retryable=error.retryable,
        retry_after_s=error.retry_after_s,
        usage=total_usage(spent) if spent else None,
    )
