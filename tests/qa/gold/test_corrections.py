"""Gold labels when people change their minds, or differ."""

import csv
from io import BytesIO, StringIO

import pytest
from django.core.exceptions import PermissionDenied

from qa.accounts.models import AuditEvent
from qa.gold.candidates import example_calls
from qa.gold.files import export_lines, import_labels
from qa.gold.labels import adjudicate, promote_review, retract_label, unsettled_labels
from qa.gold.misses import confirmed_misses
from qa.gold.models import GoldLabel
from qa.reviews.services import undo_review
from scoring.errors import InputError
from tests.support.calls import booking, false_booking, store
from tests.support.gold import CLAIM, caller_in, import_rows
from tests.support.reviews import audit, review


def gold(call, user, decision="confirmed", **fields):
    saved = review(call, user, decision, **fields)
    promote_review(review=saved, user=user)
    return saved


def label(call, evidence="review"):
    return call.gold_labels.standing().filter(criterion=CLAIM, evidence=evidence).first()


def exported(client, query=""):
    response = client.get(f"/calibration/labels/export/?criterion={CLAIM}&{query}")
    return response, list(csv.DictReader(StringIO(response.getvalue().decode("utf-8-sig"))))


def test_a_correction_without_g_changes_the_label_and_the_example(agent, reviewer):
    call = store(false_booking(caller=caller_in("examples")))
    gold(call, reviewer)
    assert CLAIM in example_calls(agent).get().failed
    review(call, reviewer, "rejected")
    assert (label(call).label, example_calls(agent).get().failed) == ("pass", [])


def test_a_retracted_label_returns_only_with_a_new_g(agent, reviewer):
    call = store(false_booking())
    gold(call, reviewer)
    retract_label(label=label(call), user=reviewer, reason="Bad audio")
    undo_review(review=review(call, reviewer, note="A note"), user=reviewer)
    assert label(call) is None
    gold(call, reviewer)
    assert label(call).label == "fail"


def test_a_file_and_a_review_that_differ_are_a_dispute_in_either_order(agent, reviewer):
    first, second = store(false_booking("first")), store(false_booking("second"))
    gold(first, reviewer)
    rows = [f"{call},{CLAIM},pass" for call in (first, second)]
    assert import_rows(agent, *rows).disputed == 1
    saved = gold(second, reviewer)
    assert [label(first).label, label(second).label] == ["disputed", "disputed"]
    assert import_rows(agent, *rows).imported == 0
    undo_review(review=saved, user=reviewer)
    assert (label(second).label, label(second).origin) == ("pass", "import")


def test_a_miss_ruled_a_pass_is_no_miss_and_the_log_has_each_act(agent, admin, reviewer):
    call = store(booking())
    gold(call, reviewer)
    gold(call, admin, added=[{"criterion": CLAIM}])
    assert label(call).note == "reviewer: pass. admin: fail."
    ruled = adjudicate(label=unsettled_labels(agent).get(), user=admin, ruling="pass")
    assert confirmed_misses(agent=agent) == []
    with pytest.raises(PermissionDenied):
        retract_label(label=ruled, user=reviewer, reason="Mine was right")
    retract_label(label=ruled, user=admin, reason="Slip")
    assert (label(call).label, len(confirmed_misses(agent=agent))) == ("disputed", 1)
    log = AuditEvent.objects.filter(subject=f"call {call.pk}").order_by("pk")
    assert [(event.user, event.action) for event in log] == [
        (reviewer, "review.promoted"),
        (admin, "review.promoted"),
        (admin, "ruling.given"),
        (admin, "ruling.withdrawn"),
    ]


def test_a_retracted_blind_label_is_no_confirmed_miss(agent, admin):
    call = store(booking(), audit=True)
    audit(call, admin, false_confirmation="fail")
    retract_label(label=label(call, "audit"), user=admin, reason="Slip")
    assert confirmed_misses(agent=agent) == []


def test_audits_and_reviews_never_return_as_a_challenge(agent, admin):
    audited = store(booking("audited"), audit=True)
    audit(audited, admin, false_confirmation="fail")
    gold(store(false_booking("reviewed")), admin)
    own = BytesIO("".join(export_lines(GoldLabel.objects.all())).encode())
    report = import_labels(agent=agent, source=own, challenge=True, user=None)
    assert (report.imported, report.kept_out) == (0, GoldLabel.objects.count())
    bare = import_rows(agent, f"audited,{CLAIM},fail", challenge=True)
    assert "1 kept out of the challenge set" in str(bare)
    assert not GoldLabel.objects.filter(evidence="challenge").exists()


def test_an_export_has_the_rows_that_were_asked_for(client, agent, admin):
    call = store(false_booking())
    gold(call, admin)
    review(call, admin, "unsure")
    client.force_login(admin)
    assert exported(client)[1] == []
    assert [row["label"] for row in exported(client, "label=unsure")[1]] == ["unsure"]
    (ended,) = exported(client, "state=ended")[1]
    assert ended["label"] == "fail"
    with pytest.raises(InputError, match="retracted or replaced"):
        import_rows(agent, ",".join(ended.values()), header=",".join(ended))


def test_an_export_says_what_its_user_may_not_yet_see(client, agent, admin, reviewer):
    agent.second_audit_share = 1
    agent.save()
    audit(store(booking(), audit=True), reviewer)
    client.force_login(admin)
    response, rows = exported(client)
    assert rows == []
    assert "without-1-awaiting-your-audit.csv" in response["Content-Disposition"]
    assert "The labels of 1 call are left out" in client.get("/calibration/labels/").text
