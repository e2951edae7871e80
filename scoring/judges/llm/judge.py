"""Asks a model about a call, and accepts the answer only if its citations hold."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from copy import copy
from dataclasses import replace
from typing import NamedTuple, Self

from scoring.call import Call, Speaker
from scoring.errors import InputError
from scoring.fingerprint import fingerprint
from scoring.judges.base import Example, Judge, JudgeError
from scoring.judges.citations import QUOTED_SPEAKER, citation_problems, find_quote
from scoring.judges.lessons import Lessons
from scoring.judges.llm import prompt
from scoring.judges.llm.answer import Answer, answer_schema
from scoring.judges.llm.neighbours import nearest_examples
from scoring.llm import Message, Model, ModelError, Reply, Request, UnusableAnswerError, Usage
from scoring.llm.model import Batches, BatchProgress
from scoring.llm.usage import CHARACTERS_A_TOKEN, total_usage
from scoring.phones import country_of_zone
from scoring.privacy.mask import REVISION, Mask
from scoring.rubric import Rubric
from scoring.verdict import Verdict

MAX_ANSWER_TOKENS = 16_000
MAX_BATCH_CALLS = 2_000
"""Each request repeats the prefix, and a batch may not pass 256 MB."""
ANSWER_TOKENS = 2_000
"""An assumption behind estimates. It includes the model's thinking."""


class _Question(NamedTuple):
    call: Call
    shown: Call
    mask: Mask
    request: Request


class ModelJudge(Judge):
    def __init__(
        self, model: Model, *, examples: Sequence[Example] = (), lessons: Lessons | None = None
    ) -> None:
        self._model = model
        self._hears_real_calls = True
        self._examples = sorted(examples, key=lambda example: example.call.id)
        self._lessons = lessons or Lessons()
        self._prefixes: dict[str, str] = {}

    @property
    def model(self) -> Model:
        return self._model

    @property
    def in_batches(self) -> Self | None:
        return self if self.model.batches else None

    def for_invented_calls(self) -> Self:
        judge = copy(self)
        judge._hears_real_calls = False
        return judge

    def version(self, rubric: Rubric) -> str:
        prefix = self._prefix(rubric, self._examples)
        prefix += self._lessons.digest if self._lessons else ""
        masks = self.model.masks and REVISION
        parts = (self.model.name, prefix, prompt.REMINDER, prompt.CORRECTION, masks)
        return f"{self.model.provider}@{fingerprint(*parts)[:12]}"

    def observe(self, call: Call, rubric: Rubric) -> Verdict:
        with _as_judge_error():
            return self._answer(self._question(call, rubric), rubric)

    def estimate(self, calls: Iterable[Call], rubric: Rubric, *, batch: bool = False) -> Usage:
        prefix = len(self._prefix(rubric, self._examples)) + len(str(answer_schema(rubric)))
        total, shared = Usage(), 0
        for call in calls:
            cached = shared
            shared = (
                shared or (prefix + len(prompt.facts_block(call, rubric))) // CHARACTERS_A_TOKEN
            )
            own = (prompt.call_block(call, rubric.facts), *prompt.example_lines(self._near(call)))
            tokens = Usage(
                input_tokens=sum(map(len, own)) // CHARACTERS_A_TOKEN,
                output_tokens=ANSWER_TOKENS,
                cache_write_tokens=shared - cached,
                cache_read_tokens=cached,
            )
            total = total_usage([total, self.model.priced(tokens, batch=batch)])
        return total

    def submit(self, calls: Sequence[Call], rubric: Rubric) -> str:
        """Start a batch, and return the id to `poll` and then `collect` it by."""
        if not 1 <= len(calls) <= MAX_BATCH_CALLS:
            raise InputError(f"a batch holds from 1 to {MAX_BATCH_CALLS:,} calls")
        with self._batches() as batches:
            requests = (self._question(call, rubric).request for call in calls)
            return batches.submit({batches.key(request): request for request in requests})

    def poll(self, batch_id: str) -> BatchProgress:
        with self._batches() as batches:
            return batches.poll(batch_id)

    def cancel(self, batch_id: str) -> None:
        with self._batches() as batches:
            batches.cancel(batch_id)

    def collect(
        self, batch_id: str, calls: Sequence[Call], rubric: Rubric
    ) -> list[Verdict | JudgeError]:
        """The outcome for each call, in order. A bad citation is asked again outside the batch.

        Answers are found by what was asked, so a call that has changed since gets no stale one.
        """
        with self._batches() as batches:
            replies = batches.collect(batch_id)
            questions = [self._question(call, rubric) for call in calls]
            keys = [batches.key(question.request) for question in questions]
        outcomes: list[Verdict | JudgeError] = []
        for question, key in zip(questions, keys, strict=True):
            reply = replies.get(key, ModelError("The batch has no answer for it.", retryable=True))
            try:
                with _as_judge_error():
                    if isinstance(reply, ModelError):
                        raise reply
                    # Calls that read alike share one answer, which was paid for once.
                    replies[key] = replace(reply, usage=Usage())
                    outcomes.append(self._answer(question, rubric, reply))
            except JudgeError as error:
                outcomes.append(error)
        return outcomes

    @contextmanager
    def _batches(self) -> Iterator[Batches]:
        if not (batches := self.model.batches):
            raise JudgeError(f"{self.model.title} takes no batches.")
        with _as_judge_error():
            yield batches

    def _question(self, call: Call, rubric: Rubric) -> _Question:
        with self._masking(rubric) as mask:
            shown = mask.call(call) if self._hears_real_calls else call
            return _Question(call, shown, mask, self._request(call, shown, rubric))

    def _answer(self, question: _Question, rubric: Rubric, first: Reply | None = None) -> Verdict:
        call, shown, mask, request = question
        verdict, usage = self.model.answer(
            request,
            lambda reply: _checked(reply, shown, rubric),
            correction=prompt.CORRECTION,
            first=first,
        )
        return _verbatim(verdict, call, shown, mask).model_copy(update={"usage": usage})

    def _masking(self, rubric: Rubric) -> AbstractContextManager[Mask]:
        facts = rubric.facts
        return self.model.masking(facts.model_dump_json(), country_of_zone(facts.time_zone))

    def _masked(self, example: Example, rubric: Rubric) -> Example:
        with self._masking(rubric) as mask:
            return example.model_copy(update={"call": mask.call(example.call)})

    def _prefix(self, rubric: Rubric, examples: Sequence[Example]) -> str:
        return prompt.rubric_prefix(rubric, examples, self._lessons.guidelines)

    def _near(self, call: Call) -> list[Example]:
        return nearest_examples(call, self._lessons) if self._lessons.examples else []

    def _request(self, call: Call, shown: Call, rubric: Rubric) -> Request:
        if rubric.version not in self._prefixes:
            examples = [self._masked(example, rubric) for example in self._examples]
            self._prefixes[rubric.version] = self._prefix(rubric, examples)
        near = prompt.example_lines([self._masked(each, rubric) for each in self._near(call)])
        block = "\n".join([*near, prompt.call_block(shown, rubric.facts.for_call(call))])
        return Request(
            [Message(f"{block}\n\n{prompt.REMINDER}")],
            system=[self._prefixes[rubric.version], prompt.facts_block(shown, rubric)],
            schema=answer_schema(rubric, bounded=self.model.is_self_hosted),
            max_tokens=MAX_ANSWER_TOKENS,
        )


def _checked(reply: Reply, call: Call, rubric: Rubric) -> Verdict:
    answer = reply.parsed(Answer)
    verdict = answer.verdict(rubric)
    if problems := [*answer.problems(), *citation_problems(verdict, call, rubric)]:
        raise UnusableAnswerError(*problems)
    return verdict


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
def _as_judge_error() -> Iterator[None]:
    try:
        yield
    except ModelError as error:
        wait, usage = error.retry_after_s, error.usage
        raise JudgeError(
            str(error), retryable=error.retryable, retry_after_s=wait, usage=usage
        ) from error
