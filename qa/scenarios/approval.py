"""What a scenario made from a call must show before it may leave the server."""

import re

from django.utils import timezone

from qa.accounts.models import User
from qa.accounts.services import record_event
from qa.calls.models import Call, Scorecard
from qa.calls.rows import load_call
from qa.calls.standing import StandingVerdict
from qa.reviews.models import Finding
from qa.scenarios.lifecycle import move
from qa.scenarios.models import Promotion, Scenario
from scoring import scorecard as plain
from scoring.drafting.scenario.expectations import OF_THE_SYSTEMS
from scoring.drafting.scenario.forms import Replacement
from scoring.drafting.scenario.replacements import Replacer
from scoring.drafting.scenario.replay import replay
from scoring.errors import InputError
from scoring.inference import understood
from scoring.rubric import Rubric
from scoring.scenarios.assertions import AssertionResult

COMMENT = re.compile(r"(?<!\S)#(.*)")


def approve_text(scenario: Scenario, user: User | None) -> None:
    """Record a person's word for this version, unless the source call contradicts it."""
    if left := details_left(scenario):
        raise InputError(left)
    if promotion := promotion_of(scenario):
        rubric = scenario.agent.current_rubric().rubric
        if obstacle := proof_obstacle(scenario, replay_source(scenario, promotion, rubric)):
            raise InputError(obstacle)
    scenario.versions.filter(number=scenario.version, approved_at=None).update(
        approved_by=user, approved_at=timezone.now()
    )
    scenario.awaits_approval = False
    scenario.save(update_fields=["awaits_approval"])
    record_event(
        user=user, action="scenario.approved", subject=scenario.name, version=scenario.version
    )
    if scenario.state == Scenario.State.DRAFT and scenario.origin == Scenario.Origin.FAILURE:
        move(scenario, Scenario.State.OPEN, user, "Its text was approved.")


def promotion_of(scenario: Scenario) -> Promotion | None:
    """None if it was not made from a call on this server, or that call has been erased."""
    return Promotion.objects.select_related("call").filter(scenario=scenario).first()


def replacer_for(promotion: Promotion, rubric: Rubric) -> Replacer:
    return Replacer(promotion.stand_ins, understood(rubric, load_call(promotion.call)))


def details_left(scenario: Scenario) -> str:
    """What it still holds of its call's known details, which bars approving or running it."""
    if (promotion := promotion_of(scenario)) is None:
        return ""
    left = source_values_in(scenario, promotion, scenario.agent.current_rubric().rubric)
    advice = "; ".join(f"write {item.stand_in} for {item.original}" for item in left[:5])
    return advice and f"It still holds details of the call: {advice}."


def source_values_in(scenario: Scenario, promotion: Promotion, rubric: Rubric) -> list[Replacement]:
    comments = COMMENT.findall(scenario.text)
    return replacer_for(promotion, rubric).found_in([scenario.document.to_json(), comments])


def replay_source(
    scenario: Scenario, promotion: Promotion, rubric: Rubric
) -> tuple[AssertionResult, ...]:
    call = promotion.call
    scorecard = reviewed_scorecard(call, rubric)
    return replay(scenario.document, load_call(call), scorecard, promotion.stand_ins, rubric)


def proof_obstacle(scenario: Scenario, results: tuple[AssertionResult, ...]) -> str:
    failure = next((result for result in results if result.failed), None)
    if (
        scenario.origin == Scenario.Origin.FAILURE
        and failure is None
        and not tests_handling(scenario)
    ):
        return (
            "The original call breaks none of these expectations, so the scenario would not have "
            "caught it. Forbid what went wrong, or require what was missing."
        )
    if scenario.origin == Scenario.Origin.GOOD_CALL and failure:
        return f"The original call, which was handled well, would fail. {failure}"
    return ""


def tests_handling(scenario: Scenario) -> bool:
    """Its finding was a system's fault, which the original call may well have handled rightly."""
    document = scenario.document
    return (
        scenario.criterion in OF_THE_SYSTEMS
        and scenario.criterion not in document.expect.never_fires
    )


def reviewed_scorecard(call: Call, rubric: Rubric) -> plain.Scorecard:
    """The current scorecard, with the findings of the standing verdict."""
    stored = Scorecard.objects.with_deductions().filter(pk=call.scorecard_id or 0).first()
    if stored is None:
        raise InputError("This call has not been scored yet.")
    scorecard = stored.to_plain(call)
    standing = StandingVerdict.of(call, scorecard).deductions
    known = [
        plain.Deduction(**dict(each)) for each in standing if each.criterion in rubric.criteria
    ]
    return scorecard.model_copy(update={"deductions": tuple(known)})


def as_deduction(finding: Finding, rubric: Rubric) -> plain.Deduction:
    if finding.criterion not in rubric.criteria:
        raise InputError(f"The rubric no longer has the criterion {finding.criterion}.")
    return rubric.deduction(
        finding.criterion,
        source="judge",
        reason=finding.reason,
        turns=tuple(finding.turns),
        tool_calls=tuple(finding.tool_calls),
    )
