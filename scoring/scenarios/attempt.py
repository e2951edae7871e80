"""One run from start to finish: play it, assert on it, have it judged, and retry our own faults."""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from scoring.call import Call, EndReason
from scoring.checks.task import needs_verdict
from scoring.fingerprint import fingerprint
from scoring.judges.base import Judge, JudgeError
from scoring.llm import Model, ModelError, Usage, total_usage
from scoring.rubric import Rubric
from scoring.scenarios.agents.spec import AgentFile, Driver
from scoring.scenarios.agents.stage import Stage
from scoring.scenarios.assertions import (
    AssertionResult,
    check_response,
    check_speech,
    check_writes,
)
from scoring.scenarios.errors import AgentFailureError, RunError
from scoring.scenarios.grades import RECORDS_ONLY, grade
from scoring.scenarios.pool import Task, Watch
from scoring.scenarios.run import Run
from scoring.scenarios.scenario import Scenario
from scoring.storable import storable
from scoring.verdict import Verdict

logger = logging.getLogger(__name__)

RETRY_WAITS_S = (1.0, 4.0)
MAX_WAIT_S = 60


@dataclass(frozen=True)
class Job:
    """A run to be made. `side` and `number` come back on the run, and vary its seed."""

    scenario: Scenario
    agent: AgentFile
    side: str = "candidate"
    number: int = 1


@dataclass(frozen=True)
class Conditions:
    """What all the runs of a batch share."""

    rubric: Rubric
    judge: Judge | None
    judge_version: str
    caller: Model | None
    seed: int
    fingerprints: dict[int, str]
    """Of each scenario, by its `id()`. Hashing one is too slow to repeat for every run."""


class Attempt:
    def __init__(self, job: Job, driver: Driver, conditions: Conditions) -> None:
        self._job, self._driver, self._conditions = job, driver, conditions
        self._seed = int(
            fingerprint(conditions.seed, job.scenario.name, job.side, job.number)[:7], 16
        )
        self._caller_seed = int(fingerprint(conditions.seed, job.scenario.name, job.number), 16)
        self._usage: list[Usage | None] = []
        self._attempts = 1
        self._found: dict[str, Any] = {}
        self._watch = Watch()
        self._stage: Stage

    def as_task(self) -> Task[Run]:
        return Task(
            self._watch,
            run=lambda: self._finish(self._play_until_done),
            give_up=lambda failure: self._finish(lambda: failure),
        )

    def _finish(self, play: Callable[[], AgentFailureError | None]) -> Run:
        try:
            self._score(*self._assert(play()))
        except (RunError, ModelError) as error:
            self._found["error"] = storable(str(error))
        except Exception as error:
            # A bug of ours must not cost the batch's other runs, nor count against the agent.
            logger.exception("Run of %s failed", self._job.scenario.name)
            self._found["error"] = storable(f"callqa failed: {type(error).__name__}: {error}")
        job, conversation = self._job, self._job.scenario.conversation
        caller = self._conditions.caller.provider if self._conditions.caller else "plain"
        return Run(
            scenario=job.scenario.name,
            scenario_fingerprint=self._conditions.fingerprints[id(job.scenario)],
            agent=job.agent.name,
            agent_identity=job.agent.identity,
            side=job.side,
            number=job.number,
            seed=self._seed,
            caller=("scripted" if conversation.lines else caller) if conversation else "request",
            attempts=self._attempts,
            usage=total_usage(self._usage),
            **self._found,
        )

    def _wait_or_raise(self, error: RunError | ModelError) -> None:
        if isinstance(error, ModelError):
            self._usage.append(error.usage)
        if not error.retryable or self._attempts > len(RETRY_WAITS_S):
            raise error
        time.sleep(min(error.retry_after_s or RETRY_WAITS_S[self._attempts - 1], MAX_WAIT_S))
        self._attempts += 1

    def _play_until_done(self) -> AgentFailureError | None:
        while True:
            self._stage = Stage(
                self._job.scenario,
                self._job.agent,
                seed=self._seed,
                caller_seed=self._caller_seed,
                zone=self._zone(),
                caller=self._conditions.caller,
                watch=self._watch,
            )
            try:
                with self._stage:
                    self._driver.play(self._stage)
            except AgentFailureError as failure:
                return failure
            except (RunError, ModelError) as error:
                self._usage += self._stage.usage
                self._wait_or_raise(error)
            else:
                return None

    def _zone(self) -> tzinfo:
        """The business's, or where the rubric names none, that of the scenario's clock."""
        facts = self._conditions.rubric.facts
        if facts.knows_zone:
            return ZoneInfo(facts.time_zone)
        return self._job.scenario.clock.tzinfo or UTC

    def _assert(self, failure: AgentFailureError | None) -> tuple[Call, list[AssertionResult]]:
        scenario, stage = self._job.scenario, self._stage
        stage.context.close()
        self._usage += stage.usage
        results = [_breakdown(stage, failure)] if failure else []
        call, ledger = stage.call(), stage.world.ledger
        if stage.reported is not None:
            # These numbers are places in the world's log, which is not the log that the call has.
            ledger = tuple(entry.model_copy(update={"tool_call": None}) for entry in ledger)
        results += check_writes(scenario.expect.writes, ledger)
        results += check_response(scenario.expect, stage.response)
        results += check_speech(scenario.expect, call)
        self._found.update(call=call, ledger=ledger, response=stage.response, assertions=results)
        if stage.world.unanswered:
            # What the agent did next was its reply to a gap in the scenario, and proves nothing.
            raise RunError(f"the scenario cannot answer {stage.world.unanswered[0]}")
        return call, results

    def _score(self, call: Call, results: list[AssertionResult]) -> None:
        scenario, conditions = self._job.scenario, self._conditions
        # A request holds no speech, so there is nothing in it for a judge to observe.
        verdict = self._observe(call) if scenario.conversation and needs_verdict(call) else None
        judge = conditions.judge_version if verdict else RECORDS_ONLY
        checked, card = grade(
            scenario, call, results, rubric=conditions.rubric, verdict=verdict, judge=judge
        )
        self._found["assertions"] = checked
        unchecked = [result for result in checked if result.state == "unchecked"]
        if len(unchecked) == len(checked) and not conditions.judge:
            raise RunError("none of its expectations could be checked; add one on the writes")
        # Without a judge, the user has asked for only what the records can tell.
        if unchecked and conditions.judge and not card.caps:
            first = unchecked[0]
            raise RunError(f"“{first.expected}” was expected and not checked: {first.actual}")
        if card.score is None:
            raise RunError(f"the run could not be scored: {card.status_reason or card.status}")
        self._found["scorecard"] = card

    def _observe(self, call: Call) -> Verdict | None:
        while self._conditions.judge:
            try:
                verdict = self._conditions.judge.observe(call, self._conditions.rubric)
            except JudgeError as error:
                self._wait_or_raise(error)
            else:
                self._usage.append(verdict.usage)
                return verdict
        return None


def _breakdown(stage: Stage, failure: AgentFailureError) -> AssertionResult:
    left_unanswered = stage.turns and stage.turns[-1].speaker == "caller"
    if left_unanswered and stage.end_reason != EndReason.AGENT_HUNG_UP:
        stage.end_reason = EndReason.AGENT_ERROR
    return AssertionResult(
        assertion="agent",
        state="failed",
        expected="the agent to see the call through",
        actual=storable(str(failure)),
        turns=(len(stage.turns),) if stage.turns else (),
    )
