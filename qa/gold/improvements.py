"""Improving a judge: which reviews it may learn from, what it learns, and the new version."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import islice

from django.db import IntegrityError, transaction

from calibration.guidelines import MAX_LENGTH, Reviewed, draft_guideline
from calibration.splits import assign_split
from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role
from qa.agents.judges import budgeted, judge_version, lesson_set_of, usable_rubric
from qa.agents.models import Agent, JudgeVersion, LessonSet
from qa.agents.services import lock_agent
from qa.calls.models import Call, Deduction
from qa.gold.candidates import as_examples
from qa.gold.labels import make_gold
from qa.gold.models import GoldCall, GoldLabel, Improvement
from qa.gold.pairs import outcomes
from qa.gold.review_labels import labels_of
from qa.jobs.kinds import Attempt, job
from qa.jobs.models import Queue
from qa.reviews.models import Review
from scoring.errors import InputError
from scoring.judges.base import Example
from scoring.judges.lessons import Guideline, Lessons
from scoring.judges.llm.prompt import call_block
from scoring.judges.local.model import sentence_model
from scoring.llm import Model
from scoring.rubric import Rubric
from scoring.storable import storable

MOST_CALLS = 400
MOST_EXAMPLES = 60
LONGEST_EXAMPLE = 12_000
"""In characters. A request carries several."""


def teaching_calls(agent: Agent) -> list[Call]:
    """The latest calls that people have decided, of those that never test a judge.

    That leaves out the test split, and every call that was drawn for blind audit. It leaves out
    planted copies too: their lines come from one list, which those in the test split share.
    """
    decided = Review.objects.standing().values("call").order_by()
    decided = decided.union(GoldLabel.objects.of(agent).standing().values("call"))
    calls = agent.calls.live().filter(pk__in=decided, drawn_for_audit=False, expired_at=None)
    rows = calls.order_by("-pk").values_list("pk", "gold__split", "caller", "external_id")
    teaching = (
        pk
        for pk, split, caller, name in rows.iterator()
        if (split or assign_split(caller=caller, call_id=name)) in GoldCall.TEACHING
    )
    return list(Call.objects.filter(pk__in=list(islice(teaching, MOST_CALLS))).order_by("-pk"))


@transaction.atomic
def improve_judge(*, judge: JudgeVersion, user: User) -> Improvement:
    require_role(user, Role.ADMIN)
    usable_rubric(judge)
    if not teaching_calls(judge.agent):
        raise InputError(
            "There is nothing to learn from yet. Review more calls: about three in ten may teach "
            "the judge, and the rest are held back to test it."
        )
    try:
        improvement = judge.improvements.create(author=user)
    except IntegrityError:
        raise InputError("This version is already learning.") from None
    learn.enqueue(improvement.pk)
    record_event(user=user, action="judge.improved", subject=judge.version)
    return improvement


def _give_up(problem: str, pk: int) -> None:
    Improvement.objects.filter(pk=pk).update(problem=problem or "It was cancelled.")


def _refuse_retry(pk: int) -> None:
    raise InputError("Press “Improve the judge” on the judge's page again.")


@job("Improve a judge", Queue.JUDGE, on_stop=_give_up, on_retry=_refuse_retry)
def learn(attempt: Attempt, pk: int) -> None:
    if not (improvement := Improvement.objects.filter(pk=pk).first()):
        return
    judge, agent = improvement.judge, improvement.judge.agent
    rubric, calls = usable_rubric(judge).rubric, teaching_calls(agent)
    make_gold(agent=agent, calls=calls)  # That fixes their split, and lets erasure find them.
    reviewed = _reviewed(judge, calls)
    if model := judge.build().model:
        lessons = _for_a_model(attempt, budgeted(model, agent), rubric, reviewed, judge.lessons)
    else:
        lessons = _for_the_local_judge([each.example for each in reviewed], rubric)
    with attempt.finish():
        lock_agent(agent)
        # A call may have been erased meanwhile.
        kept = agent.calls.filter(external_id__in=lessons.calls, expired_at=None)
        for gone in lessons.calls.difference(kept.values_list("external_id", flat=True)):
            lessons = lessons.without(gone)
        improvement.proposal = lesson_set_of(agent, lessons)
        improvement.calls = len(reviewed)
        improvement.corrections = Counter(name for each in reviewed for name in each.wrong)
        improvement.save(update_fields=["proposal", "calls", "corrections"])


@transaction.atomic
def add_improved_version(
    *,
    improvement: Improvement,
    guidelines: Mapping[str, str],
    struck_out: Collection[str] = (),
    user: User,
) -> JudgeVersion:
    """With its guidelines or sentences as the admin left them. It scores nothing yet."""
    require_role(user, Role.ADMIN)
    base, agent = improvement.judge, improvement.judge.agent
    lock_agent(agent)
    rubric_version, proposed = usable_rubric(base), LessonSet.read(improvement.proposal_id)
    sources = {each.criterion: each.calls for each in proposed.guidelines}
    edited = []
    for name, typed in sorted(guidelines.items()) if base.is_paid else ():
        text = " ".join(str(storable(typed)).split())
        if name not in rubric_version.rubric.criteria or len(text) > MAX_LENGTH:
            raise InputError(f"A guideline is for a criterion, in at most {MAX_LENGTH} characters.")
        edited += (
            [Guideline(criterion=name, text=text, calls=sources.get(name, ()))] if text else []
        )
    topics = proposed.topics_keeping(lambda specimen: specimen.text not in struck_out)
    lessons = Lessons(topics=topics, guidelines=tuple(edited), examples=proposed.examples)
    if not lessons:
        raise InputError("Nothing was learnt, so there is no new version to add.")
    judge = judge_version(
        agent=agent,
        rubric_version=rubric_version,
        kind=base.kind,
        model=base.model,
        examples=base.examples,
        lesson_set_id=lesson_set_of(agent, lessons).pk,
    )
    record_event(user=user, action="judge.added", subject=judge.version, improves=base.version)
    return judge


def _reviewed(judge: JudgeVersion, calls: list[Call]) -> list[Reviewed]:
    """Corrections first, then other faults. A review teaches whether or not it was made gold."""
    labelled = set(GoldLabel.objects.filter(call__in=calls).values_list("call", flat=True))
    reviews = (
        Review.objects.current()
        .filter(call__in=calls)
        .select_related("call", "reviewer", "scorecard__rubric_version")
        .prefetch_related("findings")
    )
    unstored = [
        label for review in reviews if review.call_id not in labelled for label in labels_of(review)
    ]
    remarks: dict[int, dict[str, str]] = defaultdict(dict)
    for review in reviews:
        remarks[review.call_id] = {each.criterion: each.reason for each in review.findings.all()}
    # Where this version has not judged a call, the mistakes of the one that did are the best guide.
    found: dict[int, set[str]] = defaultdict(set)
    deductions = Deduction.objects.filter(scorecard__in=[call.scorecard_id for call in calls])
    for call_id, name in deductions.values_list("scorecard__call", "criterion"):
        found[call_id].add(name)
    found |= {pk: set(outcome.failed) for pk, outcome in outcomes(judge).items()}
    reviewed = [
        Reviewed(example, _wrong(example, found[call.pk]), remarks[call.pk])
        for call, example in zip(calls, as_examples(judge.agent, calls, unstored), strict=True)
        if example.failed or example.passed
    ]
    return sorted(reviewed, key=lambda each: (not each.wrong, not each.example.failed))


def _wrong(example: Example, found: set[str]) -> frozenset[str]:
    return frozenset((example.failed.keys() - found) | found.intersection(example.passed))


def _for_a_model(
    attempt: Attempt, model: Model, rubric: Rubric, reviewed: Sequence[Reviewed], earlier: Lessons
) -> Lessons:
    short = [each for each in reviewed if len(call_block(each.example.call)) <= LONGEST_EXAMPLE]
    guidelines = {each.criterion: each for each in earlier.guidelines}
    disputed = sorted({name for each in short for name in each.wrong})
    for done, name in enumerate(disputed):
        attempt.report(done, len(disputed))
        if drafted := draft_guideline(model, rubric, name, short, guidelines.get(name)):
            guidelines[name] = drafted
    return Lessons(
        guidelines=tuple(guidelines.values()),
        examples=tuple(each.example for each in short[:MOST_EXAMPLES]),
    )


def _for_the_local_judge(examples: Sequence[Example], rubric: Rubric) -> Lessons:
    from calibration.specimens import learn_sentences

    if not (model := sentence_model()):
        raise InputError("The local judge cannot learn until its sentence model has been fetched.")
    return learn_sentences(examples, rubric, model)
