"""Two people review, correct, promote, undo, rescore and adjudicate one call, in any order."""

import csv
from collections import Counter
from dataclasses import dataclass
from types import SimpleNamespace

from django.db import transaction
from django.http import QueryDict
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from qa.agents.judges import current_judge
from qa.calls.exports import export_lines
from qa.calls.filters import CallFilter
from qa.calls.models import Call
from qa.calls.scorecards import Scored, save_scorecards
from qa.gold.labels import adjudicate, promote_review, unsettled_labels, withdraw_ruling
from qa.gold.misses import confirmed_misses
from qa.insights.models import DayTotal
from qa.insights.totals import count_all_changes
from qa.reviews.services import Decisions, save_review, undo_review
from scoring.scorecard import Deduction, Scorecard
from scoring.tally import tally
from tests.support.api import api_client
from tests.support.calls import booking, store
from tests.support.reviews import audit

CAPS = ("false_confirmation", "invented_price")
CRITERIA = (*CAPS, "frustration")
APPLY = ("task", "accuracy", "conversation")

people = st.integers(0, 1)
faults = st.frozensets(st.sampled_from(CRITERIA))
labels = st.fixed_dictionaries(dict.fromkeys(CRITERIA, st.sampled_from(["pass", "fail", "unsure"])))
DECISION = {"pass": "rejected", "fail": "confirmed", "unsure": "unsure"}


@dataclass
class Said:
    """A review as the model keeps it: a label on each criterion that it has a finding on."""

    row: object
    who: int
    labels: dict
    is_gold: bool


class OneCall(RuleBasedStateMachine):
    def __init__(self, agent, users, viewer):
        super().__init__()
        self.agent, self.users, self.viewer, self.api = agent, users, viewer, None
        self.rubric = agent.current_rubric().rubric
        self.reviews, self.rulings, self.marks = [], [], {}
        self.savepoint = transaction.savepoint()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    # What people and the machine do

    @initialize(found=faults, marks=st.none() | labels, who=people)
    def arrive(self, found, marks, who):
        self.call, self.api = store(booking(), audit=bool(marks)), api_client(self.viewer)
        self.rescore(found)
        if marks:
            audit(self.call, self.users[who], **marks)
            self.marks = marks

    @rule(found=faults)
    def rescore(self, found):
        self.call.refresh_from_db()
        self.machine, total = found, self.tally(found)
        scorecard = Scorecard(
            **vars(total),
            deductions=self.deductions(found),
            call_id="c-1",
            status="scored",
            outcome="booked",
            rubric="scripted",
            judge="scripted",
        )
        versions = {"rubric_version": self.agent.current_rubric()}
        save_scorecards([Scored(self.call, scorecard)], judge=current_judge(self.agent), **versions)

    @rule(who=people, said=labels, as_gold=st.booleans())
    def review(self, who, said, as_gold):
        self.call.refresh_from_db()
        found = self.call.scorecard.deductions.all()
        added = [name for name in CRITERIA if said[name] == "fail" and name not in self.machine]
        decisions = Decisions(
            scorecard=self.call.scorecard_id,
            deductions={each.pk: DECISION[said[each.criterion]] for each in found},
            added=[{"criterion": name, "turns": [3]} for name in added],
            based_on=self.call.decided_at,
        )
        row = save_review(call=self.call, reviewer=self.users[who], decisions=decisions)
        spoken = {name: said[name] for name in (*self.machine, *added)}
        self.reviews.append(Said(row, who, spoken, is_gold=False))
        if as_gold:
            self.promote(who)

    @precondition(lambda self: self.reviews)
    @rule(who=people)
    def promote(self, who):
        promote_review(review=self.reviews[-1].row, user=self.users[who])
        self.reviews[-1].is_gold = True

    @precondition(lambda self: self.reviews)
    @rule(place=st.integers(0, 5))
    def undo(self, place):
        said = self.reviews.pop(place % len(self.reviews))
        undo_review(review=said.row, user=self.users[said.who])

    @precondition(lambda self: self.waiting())
    @rule(who=people, place=st.integers(0, 5), ruling=st.sampled_from(["pass", "fail"]))
    def adjudicate(self, who, place, ruling):
        waiting = self.waiting()
        label = waiting[place % len(waiting)]
        self.rulings.append(adjudicate(label=label, user=self.users[who], ruling=ruling).ruling)

    @precondition(lambda self: self.rulings)
    @rule(place=st.integers(0, 5))
    def withdraw(self, place):
        ruling = self.rulings.pop(place % len(self.rulings))
        withdraw_ruling(ruling=ruling, user=ruling.author)

    @rule(who=people, said=labels, as_gold=st.booleans())
    def undoing_a_review_restores_everything(self, who, said, as_gold):
        before = self.everything()
        self.review(who, said, as_gold)
        self.undo(len(self.reviews) - 1)
        assert self.everything() == before

    @precondition(lambda self: self.waiting())
    @rule(who=people, ruling=st.sampled_from(["pass", "fail"]))
    def withdrawing_a_ruling_restores_everything(self, who, ruling):
        before = self.everything()
        self.adjudicate(who, 0, ruling)
        self.withdraw(len(self.rulings) - 1)
        assert self.everything() == before

    # What should stand, worked out apart from the product

    def ruled(self, name):
        return next((it.label for it in reversed(self.rulings) if it.criterion == name), None)

    def word(self, name):
        review = self.reviews[-1] if self.reviews else None
        if label := self.ruled(name):
            return label, "ruling"
        if review and name in review.labels:
            return review.labels[name], "review"
        if review and self.marks.get(name) == "fail":
            return "pass", "review"
        return (self.marks[name], "audit") if self.marks else (None, "machine")

    def faults(self):
        unsure = {name for name in self.machine if self.word(name)[0] in (None, "unsure")}
        return unsure | {name for name in CRITERIA if self.word(name)[0] == "fail"}

    def gold(self, name):
        first = next((at for at, said in enumerate(self.reviews) if said.is_gold), None)
        if first is None:
            return None
        given = {said.who: said.labels.get(name, "pass") for said in self.reviews[first:]}
        label, *others = set(given.values())
        return self.ruled(name) or ("disputed" if others else label)

    # What every reader says

    @invariant()
    def every_reader_agrees(self):
        seen, faults = self.everything(), self.faults()
        score, caps = self.tally(faults).score, faults.intersection(CAPS)
        standing = seen.api["standing"]
        assert {each["criterion"] for each in standing["deductions"]} == faults
        assert {name: self.word(name) for name in CRITERIA} == {
            name: (decided.get("label"), decided.get("source", "machine"))
            for name in CRITERIA
            for decided in [standing["decided"].get(name, {})]
        }
        assert standing["score"] == float(seen.csv["standing_score"]) == score
        assert set(seen.csv["standing_caps"].split("; ")) - {""} == caps
        assert {name for name in CRITERIA if self.listed(f"standing_criterion={name}")} == faults
        assert self.listed(f"standing_score_from={score}&standing_score_below={score + 0.1}")
        assert self.listed(f"standing_cap={'any' if caps else 'none'}")
        assert seen.overview["score.lost"] == round((100 - score) * 10)
        assert {name for name in CAPS if seen.overview[f"cap.{name}"]} == caps
        assert seen.misses == caps - self.machine

        # The machine's own keys and filters, and the blind marks, never move.
        assert seen.api["score"] == self.tally(self.machine).score
        assert {name for name in CRITERIA if self.listed(f"criterion={name}")} == self.machine
        label = {(name, evidence): label for _, name, evidence, label in seen.labels}
        for name in CRITERIA:
            assert label.get((name, "review")) == self.gold(name)
            if self.marks.get(name) != "unsure":
                assert label.get((name, "audit")) == self.marks.get(name)

        answered = {*(self.reviews[-1].labels if self.reviews else ()), *filter(self.ruled, CAPS)}
        is_done = self.reviews and self.machine.intersection(CAPS) <= answered
        is_low = min(score, seen.api["score"]) < 80
        assert self.listed("review=queued") == (is_low and not is_done)

    def everything(self):
        count_all_changes(self.agent)
        (row,) = csv.DictReader(export_lines(Call.objects.all(), "csv"))
        labels = self.call.gold_labels.standing()
        return SimpleNamespace(
            api=self.api.get("/api/v1/calls/c-1/").json()["scorecard"],
            csv=row,
            place=Call.objects.values_list("review_state", "severity").get(),
            overview=sum((Counter(day.counts) for day in DayTotal.objects.all()), Counter()),
            misses={miss.criterion for miss in confirmed_misses(agent=self.agent)},
            labels=set(labels.values_list("pk", "criterion", "evidence", "label")),
        )

    def listed(self, query):
        return CallFilter(QueryDict(query), request=SimpleNamespace(user=self.viewer)).qs.exists()

    def waiting(self):
        return list(unsettled_labels(self.agent).order_by("criterion", "evidence"))

    def deductions(self, names):
        return [
            Deduction(
                **criterion.model_dump(include={"dimension", "points"}),
                criterion=name,
                source="judge",
                reason="Scripted.",
                turns=[3],
            )
            for name, criterion in self.rubric.criteria.items()
            if name in names
        ]

    def tally(self, names):
        return tally(self.rubric, self.deductions(names), APPLY)


def test_every_reader_agrees_and_undo_restores_what_stood(agent, admin, reviewer, viewer):
    agent.second_audit_share = 0
    agent.save()
    run_state_machine_as_test(
        lambda: OneCall(agent, (admin, reviewer), viewer),
        settings=settings(max_examples=6, stateful_step_count=12),
    )
