"""Making a scenario of a call: a confirmed failure to catch, or good handling to protect."""

from django.db import transaction

from qa.accounts.models import Role, User
from qa.accounts.services import require_role
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.calls.models import Call
from qa.calls.models.call import REVIEW_BELOW
from qa.calls.rows import load_call
from qa.reviews.audits import refuse_before_audit
from qa.reviews.models import Finding
from qa.rows import lock
from qa.scenarios.approval import COMMENT, as_deduction, promotion_of, reviewed_scorecard
from qa.scenarios.edits import create_draft, edit_scenario, editing_role
from qa.scenarios.models import Promotion, Scenario
from qa.scenarios.proof import start_proof
from qa.scenarios.tool_samples import tool_samples
from qa.scenarios.under_test import baseline_of, load
from scoring.checks.voice import OVERLAPS
from scoring.drafting.scenario.details import guessed_names, replacement_for
from scoring.drafting.scenario.draft import draft_scenario
from scoring.drafting.scenario.forms import Replacement
from scoring.drafting.scenario.replacements import Replacer
from scoring.errors import InputError
from scoring.rubric import Rubric
from scoring.scenarios import scenario as plain
from scoring.scenarios.document import validate
from scoring.scenarios.files import edit_text

UNMET = "task_failed"


def confirmed_findings(call: Call, rubric: Rubric) -> list[Finding]:
    """One for each criterion that the standing review confirms, the worst first."""
    review = call.reviews.standing().first()
    found = review.findings.filter(decision=Finding.Decision.CONFIRMED) if review else ()
    standing = rubric.criteria.keys() & call.standing_criteria  # A ruling may have lifted one.
    known = {item.criterion: item for item in reversed(found) if item.criterion in standing}

    def severity(finding: Finding) -> tuple[float, float]:
        criterion = rubric.criteria[finding.criterion]
        return 100 if criterion.cap is None else criterion.cap, -criterion.points

    return sorted(known.values(), key=severity)


def is_well_handled(call: Call) -> bool:
    """By the standing score, which any cap keeps below this."""
    return call.standing_score is not None and call.standing_score >= REVIEW_BELOW


def promote_worst(*, call: Call, user: User) -> Scenario:
    """What one key does: the worst confirmed finding, or with none, the call's good handling."""
    call.refresh_from_db()
    findings = confirmed_findings(call, call.agent.current_rubric().rubric)
    worst = min(findings, key=lambda finding: finding.criterion in OVERLAPS, default=None)
    return promote(call=call, finding=worst, user=user)


@transaction.atomic
def promote(*, call: Call, finding: Finding | None, user: User) -> Scenario:
    """Draft a scenario, or return the one that this call and criterion already have."""
    rubric = _begin(call, user)
    criterion = finding.criterion if finding else ""
    if existing := call.scenarios.filter(criterion=criterion).first():
        return existing
    call.require_words()
    if finding and (
        finding.review != call.reviews.standing().first()
        or finding.decision != Finding.Decision.CONFIRMED
        or criterion not in call.standing_criteria
    ):
        raise InputError("Confirm the finding, and save the review, before you promote it.")
    if finding is None and not is_well_handled(call):
        raise InputError(
            f"Confirm a finding first. Only a call that scores {REVIEW_BELOW} or more can be "
            "protected as it is."
        )
    return _draft(call, rubric, user, finding)


@transaction.atomic
def promote_unmet(*, call: Call, turn: int, user: User) -> Scenario:
    """Draft a scenario that requires the request in `turn` to be met, reviewed or not."""
    rubric = _begin(call, user)
    if existing := call.scenarios.filter(criterion=UNMET).first():
        return existing
    call.require_words()
    reason = "The caller's request was not met."
    return _draft(call, rubric, user, Finding(criterion=UNMET, reason=reason, turns=[turn]))


def _begin(call: Call, user: User) -> Rubric:
    require_role(user, Role.REVIEWER)
    refuse_before_audit(call, user)
    lock_agent(call.agent)
    call.refresh_from_db()
    return call.agent.current_rubric().rubric


def _draft(call: Call, rubric: Rubric, user: User, finding: Finding | None) -> Scenario:
    deduction = as_deduction(finding, rubric) if finding else None
    source = load_call(call)
    draft = draft_scenario(
        source,
        reviewed_scorecard(call, rubric),
        rubric,
        deduction,
        others=[other for other in tool_samples(call.agent) if other.id != source.id],
        has_handlers=_has_handlers(call.agent),
    )
    scenario = create_draft(
        Scenario(
            agent=call.agent,
            origin=Scenario.Origin.FAILURE if finding else Scenario.Origin.GOOD_CALL,
            criterion=finding.criterion if finding else "",
            source_call=call,
            source_finding_id=finding.pk if finding else None,
            awaits_approval=True,
        ),
        draft.scenario,
        user,
    )
    Promotion.objects.create(
        scenario=scenario,
        call=call,
        replacements=[replacement.model_dump() for replacement in draft.replacements],
        notes=draft.notes,
    )
    start_proof(scenario=scenario, user=user)
    return scenario


def _has_handlers(agent: Agent) -> bool:
    """Whether the baseline turns its tools into the fake CRM's operations, as far as is known."""
    baseline = baseline_of(agent)
    # An ElevenLabs agent's file maps them, and is slow to read.
    if baseline is None or baseline.kind == "elevenlabs":
        return True
    try:
        return bool(load(baseline).spec.routes)
    except InputError:
        return True


@transaction.atomic
def replace_leftover(*, scenario: Scenario, text: str, user: User) -> None:
    """Give one more detail a stand-in, everywhere. From now on it also blocks approval."""
    promotion = _locked_promotion(scenario)
    replacement = replacement_for(text, f"{scenario.text} {promotion.replacements}")
    promotion.replacements.append(replacement.model_dump())
    if not _rewrite(promotion, scenario, replacement, user):
        raise InputError(f"“{text}” is not in the scenario, or is too short to replace safely.")


def guesses(promotion: Promotion, rubric: Rubric) -> list[Replacement]:
    return guessed_names(load_call(promotion.call), promotion.stand_ins, rubric)


@transaction.atomic
def dismiss_guess(*, scenario: Scenario, text: str, user: User) -> None:
    """Put back words that were taken for a name. It no longer blocks approval."""
    promotion = _locked_promotion(scenario)
    guessed = guesses(promotion, scenario.agent.current_rubric().rubric)
    guess = next((each for each in guessed if each.original == text), None)
    if guess is None or not scenario.awaits_approval:
        raise InputError("A name can be put back before approval, and if it was only guessed.")
    promotion.replacements.remove(guess.model_dump())
    back = Replacement(kind="name", original=guess.stand_in, stand_in=guess.original)
    _rewrite(promotion, scenario, back, user)


def _locked_promotion(scenario: Scenario) -> Promotion:
    lock_agent(scenario.agent)
    lock(scenario)
    if (promotion := promotion_of(scenario)) is None:
        raise InputError("Its call is no longer stored, so edit the text yourself.")
    return promotion


def _rewrite(promotion: Promotion, scenario: Scenario, change: Replacement, user: User) -> bool:
    """Save the changed list of replacements with the text. False if that reads as it did."""
    require_role(user, editing_role(scenario))
    promotion.save(update_fields=["replacements"])
    replacer = Replacer([change], scenario.agent.current_rubric().rubric)
    edited = validate(plain.Scenario, replacer.json(scenario.document.to_json()))
    text = COMMENT.sub(lambda found: replacer.text(found[0]), edit_text(scenario.text, edited))
    if text == scenario.text:
        return False
    edit_scenario(scenario=scenario, text=text, user=user, approve=not scenario.awaits_approval)
    return True
