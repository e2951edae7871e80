import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from qa.agents.judges import current_judge
from qa.gold.candidates import add_candidate
from qa.gold.figure_cache import recall
from qa.gold.labels import promote_review
from qa.gold.models import GoldLabel, JudgeRun
from qa.gold.planted_faults import plant_cases
from qa.gold.runs import start_run
from qa.reviews.services import AddedFinding
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.gold import (
    CLAIM,
    caller_in,
    challenge,
    clean_calls,
    import_rows,
    measured,
    reword_price,
    store_many,
)
from tests.support.messages_server import says, verdict
from tests.support.reviews import audit, review

CRITERION = f"/calibration/criteria/{CLAIM}/"
QUERIES = {
    "/calibration/": 25,
    "/calibration/acceptance/": 17,
    "/calibration/adjudication/": 8,
    "/calibration/adjudication/next/": 11,
    "/calibration/judges/": 12,
    "/calibration/judges/{judge}/": 16,
    "/calibration/labels/": 7,
    "/calibration/calls/{call}/": 6,
    "/calibration/misses/": 9,
    "/calibration/planted/": 13,
    "/calibration/planted/next/": 10,
    "/calibration/scores/": 7,
    CRITERION: 10,
}


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


@pytest.fixture
def judge(agent):
    agent.judge_kind, agent.second_audit_share = "local", 0
    agent.save()
    return current_judge(agent)


def fill(agent, user):
    """Something of every kind. Returns an audited call."""
    challenge(agent, tp=1, fn=1, split="examples")
    clean_calls(agent, 1)
    plant_cases(agent=agent, criteria=[CLAIM], user=user)
    (call,) = store_many(agent, booking, 1, audit=True)
    audit(call, user, invented_price="fail", loop="unsure")
    promote_review(review=review(call, user, added=[AddedFinding(criterion=CLAIM)]), user=user)
    start_run(judge=current_judge(agent), user=user)
    return call


def listed(response):
    return re.findall(r'<th scope="row"[^>]*><a href="[^"]*">([gc]-\d+)</a>', response.text)


def test_with_no_labels_every_page_is_calm_and_nothing_reads_as_zero(client, judge):
    for address in QUERIES.keys() - {"/calibration/calls/{call}/"}:
        assert client.get(address.format(judge=judge.pk), follow=True).status_code == 200
    text = client.get("/calibration/").text
    assert "No gold labels yet" in text
    assert (text.count("Not enough evidence"), text.count("Not measured")) == (7, 7)


def test_a_higher_audit_rate_is_suggested_until_it_is_set(client, agent):
    assert "We suggest 50%" in client.get("/calibration/").text
    agent.audit_rate = 0.5
    agent.save()
    assert "We suggest" not in client.get("/calibration/").text


def test_each_page_makes_a_fixed_number_of_queries(client, agent, admin, judge, committing):
    recall(judge)  # The very first view also starts the revision.
    for _ in range(2):
        with committing():
            call, counts = fill(agent, admin), {}
        for address in QUERIES:
            with CaptureQueriesContext(connection) as queries:
                response = client.get(address.format(judge=judge.pk, call=call.pk))
            counts[address] = len(queries) if response.status_code == 200 else None
        assert counts == QUERIES


def test_who_may_look_and_who_may_act(client, agent, admin, reviewer, viewer, judge):
    call = fill(agent, admin)
    label, case = call.gold_labels.first().pk, agent.planted_cases.get().pk
    for_admins = [
        *(
            (name, judge.pk)
            for name in ("accept", "waive", "revoke", "limits", "run", "improve", "shadow")
        ),
        *(("make_current", judge.pk), ("stop", JudgeRun.objects.get().pk)),
        *(("keep", CLAIM), ("import",), ("retract", label)),
    ]

    def answers(actions):
        addresses = (reverse(f"calibration:{name}", args=args) for name, *args in actions)
        return {client.post(address).status_code for address in addresses}

    client.force_login(reviewer)
    assert answers(for_admins) == {403}
    assert client.post("/calibration/judges/", {"kind": "local"}).status_code == 403
    client.force_login(viewer)
    assert answers([*for_admins, ("rule", label), ("plant",), ("decide", case)]) == {403}
    for address in QUERIES:
        response = client.get(address.format(judge=judge.pk, call=call.pk))
        assert response.status_code == (403 if address.endswith("/next/") else 200)
    client.logout()
    for address in QUERIES:
        assert client.get(address.format(judge=judge.pk, call=call.pk)).url.startswith("/login/")


def test_every_cell_opens_its_calls_and_false_passes_come_first(client, agent):
    cells = challenge(agent, tp=1, fn=1, fp=1, tn=1)
    links = re.findall(r'href="([^"]*cell=(..))#calls"', client.get("/calibration/").text)
    opened = {cell: listed(client.get(link.replace("&amp;", "&"))) for link, cell in links}
    assert opened == {cell: [str(calls[0])] for cell, calls in cells.items()}
    assert listed(client.get(CRITERION)) == [str(cells[c][0]) for c in ("fn", "fp", "tp", "tn")]


def test_a_call_that_awaits_the_readers_audit_is_named_nowhere(client, agent, admin, reviewer):
    agent.second_audit_share = 1
    agent.save()
    call = store(booking("c-404"), audit=True)
    audit(call, reviewer, false_confirmation="fail", loop="unsure")
    review(call, reviewer)
    pages = ["labels/", "adjudication/", "misses/", "scores/", f"criteria/{CLAIM}/"]

    def naming():
        return [page for page in pages if "c-404" in client.get(f"/calibration/{page}").text]

    assert naming() == []
    for cell in ("fn", "tn"):
        listed = client.get(f"/calibration/criteria/{CLAIM}/?evidence=audit&cell={cell}")
        assert "1 call is hidden" in listed.text
    assert b"c-404" not in client.get("/calibration/labels/export/").getvalue()
    assert client.get("/calibration/adjudication/next/").url == "/calibration/adjudication/"
    assert client.get(f"/calibration/calls/{call.pk}/").url == call.get_absolute_url()
    audit(call, admin, false_confirmation="fail")
    assert naming() == pages


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("?judge=x", 404),
        (f"?judge={10**30}", 404),
        ("?evidence=%00", 200),
        ("criteria/rudeness/", 404),
        (f"criteria/{CLAIM}/?cell=x&evidence=x&page=x", 200),
        ("labels/?week=9999-12-31", 200),
        ("labels/?week=soon&criterion=%00&after=x", 200),
        (f"planted/next/?criterion=%00&after={10**30}", 200),
        ("adjudication/next/?stale=%00x", 302),
        (f"judges/?example={10**30}", 200),
    ],
)
def test_a_mistyped_address_is_no_crash(client, agent, address, status):
    assert client.get(f"/calibration/{address}").status_code == status


def test_labels_are_imported_filtered_exported_and_retracted(client, agent):
    call = store(false_booking())

    def upload(label):
        rows = f"call_id,criterion,label\nc-1,{CLAIM},{label}\nc-1,loop,pass"
        file = SimpleUploadedFile("labels.csv", rows.encode())
        return client.post("/calibration/labels/import/", {"file": file}, follow=True).text

    assert "labels.csv, line 2" in upload("maybe")
    assert "2 labels imported" in upload("fail")
    for query in ("label=fail", "capping=on&week=2026-07-13", "criterion=loop"):
        assert listed(client.get(f"/calibration/labels/?{query}")) == ["c-1"]
    assert listed(client.get("/calibration/labels/?week=2026-07-20")) == []
    assert client.get("/calibration/labels/export/?label=fail").getvalue().count(b"c-1") == 1

    label = call.gold_labels.get(label="fail")
    page = client.post(f"/calibration/labels/{label.pk}/retract/", {"reason": "Slip"}, follow=True)
    assert "Retracted by admin: Slip" in page.text
    assert listed(client.get("/calibration/labels/?state=ended")) == ["c-1"]


def test_stale_labels_can_be_given_again(client, agent):
    import_rows(agent, f"{store(booking(caller=caller_in('test')))},invented_price,pass")
    reword_price(agent)
    assert "earlier wording" in client.get("/calibration/criteria/invented_price/").text
    screen = client.get("/calibration/adjudication/next/?stale=invented_price")
    action = re.search(r'action="(/calibration/labels/[^"]+)"', screen.text)[1]
    client.post(action, {"ruling": "fail"})
    assert (measured(agent, "invented_price").stale, GoldLabel.objects.count()) == (0, 2)


def test_a_planted_case_shows_its_change_and_callers_words_stay_text(client, agent, admin):
    lines = [*LINES[:2], "<b>It</b> is $89 for a visit tomorrow.", *LINES[3:]]
    review(store(booking(lines=lines)), admin)
    client.post("/calibration/planted/make/", {"criteria": ["invented_price"]})
    text = client.get("/calibration/planted/next/").text
    assert re.search(r"&lt;b&gt;It&lt;/b&gt; is <del>\$89</del> <ins>\$\d+</ins> for a visit", text)


@pytest.mark.django_db(transaction=True)
def test_the_checklist_keeps_bad_input_and_records_good(client, agent, judge):
    def post(action, data):
        return client.post(f"/calibration/judges/{judge.pk}/{action}/", data, follow=True).text

    terms = {"waiver-reason": "Trial week", "waiver-days": 7}
    refused = post("waive", terms)
    assert "Choose at least one criterion" in refused
    assert "Trial week" in refused
    assert "by admin: Trial week" in post("waive", terms | {"waiver-criteria": CLAIM})
    assert "Revoked" in post("revoke", {"reason": "Over"})

    fields = re.findall(r'name="(\w+-(?:false_pass|precision))" value="(\d+)"', refused)
    assert "above 0 and below 100" in post("limits", dict(fields) | {f"{CLAIM}-false_pass": 0})
    assert "limit 7.5%" in post("limits", dict(fields) | {f"{CLAIM}-false_pass": 7.5})
    assert [(limit.criterion, limit.false_pass) for limit in agent.limits.all()] == [(CLAIM, 0.075)]


def test_the_django_admin_leads_to_the_checklist_and_changes_nothing(client, judge):
    checklist = f"/calibration/acceptance/?judge={judge.pk}"
    assert checklist in client.get("/admin/agents/judgeversion/").text
    assert client.post(f"/admin/agents/judgeversion/{judge.pk}/change/").status_code == 403
    for model in ("agents/acceptance", "agents/waiver", "agents/limit", "gold/goldlabel"):
        assert "/calibration/acceptance/" in client.get(f"/admin/{model}/").text
        assert client.get(f"/admin/{model}/add/").status_code == 403


@pytest.mark.django_db(transaction=True)
def test_a_candidate_is_added_run_compared_and_made_current(client, agent, judge, messages_server):
    messages_server.respond = lambda request: says(verdict())
    (example,) = challenge(agent, tp=1, split="examples")["tp"]
    (broken,) = challenge(agent, tp=1)["tp"]
    form = client.get(f"/calibration/judges/?example={example.pk}").text
    assert re.search(rf'name="examples" value="{example.pk}"[^>]* checked', form)

    page = client.post("/calibration/judges/", {"kind": "claude", "examples": example.pk}).url
    assert "2 calls, about $0." in client.get(page).text
    compared = client.post(f"{page}run/", follow=True)
    assert listed(compared) == [str(broken)]
    assert client.get(f"{page}progress/")["HX-Refresh"] == "true"
    client.post(f"{page}current/")
    agent.refresh_from_db()
    assert page == reverse("calibration:judge", args=[current_judge(agent).pk])


def test_a_run_under_way_shows_its_progress(client, agent, admin, judge, messages_server):
    challenge(agent, tp=2)
    agent.daily_spend_limit_usd = 0
    agent.save()
    candidate = add_candidate(agent=agent, kind="claude", model="", examples=[], user=admin)
    start_run(judge=candidate, user=admin)
    text = client.get(f"/calibration/judges/{candidate.pk}/progress/").text
    assert '<progress value="0" max="2"' in text


def test_one_link_ticks_the_unproven_criteria_and_no_rejected_one(client, agent):
    challenge(agent, fn=20)
    ticked = client.get("/calibration/acceptance/?tick=1").context["waiver_form"]["criteria"]

    assert measured(agent).status == "rejected"
    assert (len(ticked.value()), CLAIM in ticked.value()) == (6, False)
    assert not client.get("/calibration/acceptance/").context["waiver_form"]["criteria"].value()


def test_a_comparison_opens_on_the_cap_criteria(client, agent, admin, judge, messages_server):
    (call,) = challenge(agent, tp=1)["tp"]
    import_rows(agent, f"{call},loop,pass", challenge=True)
    messages_server.respond = lambda request: says(verdict())
    candidate = add_candidate(agent=agent, kind="claude", model="", examples=[], user=admin)
    start_run(judge=candidate, user=admin)
    address = f"/calibration/judges/{candidate.pk}/"
    first, whole = (client.get(address + query) for query in ("", "?all=1"))

    assert [side.measured.name for side in first.context["sides"]] == [CLAIM]
    assert "Show the 1 other criterion" in first.text
    assert [side.measured.name for side in whole.context["sides"]] == [CLAIM, "loop"]


@pytest.mark.parametrize(
    ("failures", "is_challenge", "badge"),
    [(0, True, "A real gain"), (1, True, "Fewer errors, more misses"), (0, False, "Looks better")],
)
def test_a_judge_that_finds_nothing_gains_only_on_a_fair_sample_without_misses(
    client, agent, admin, judge, messages_server, failures, is_challenge, badge
):
    calls = store_many(agent, false_booking, 9 + failures)
    rows = [f"{call},{CLAIM},{'fail' if n < failures else 'pass'}" for n, call in enumerate(calls)]
    import_rows(agent, *rows, challenge=is_challenge)
    messages_server.respond = lambda request: says(verdict())
    silent = add_candidate(agent=agent, kind="claude", model="", examples=[], user=admin)
    start_run(judge=silent, user=admin)
    text = client.get(f"/calibration/judges/{silent.pk}/").text

    assert f">{badge}</span>" in text
    assert ("fewer failures of “False confirmation”." in text) == bool(failures)


def test_a_loss_on_a_criterion_without_a_cap_is_not_folded_away(
    client, agent, admin, judge, messages_server
):
    (call,) = challenge(agent, tn=1)["tn"]
    import_rows(agent, f"{call},loop,pass", challenge=True)
    messages_server.respond = lambda request: says(verdict())
    candidate = add_candidate(agent=agent, kind="claude", model="", examples=[], user=admin)
    start_run(judge=candidate, user=admin).results.update(failed=["loop"])
    page = client.get(f"/calibration/judges/{candidate.pk}/")

    assert [side.broken for side in page.context["sides"]] == [[], [call.pk]]
    assert "this version makes 1 error on 1 call, and the other 0" in page.text
