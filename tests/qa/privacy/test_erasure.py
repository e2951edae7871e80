import io
import json
import re
from datetime import timedelta
from importlib import import_module
from urllib.parse import quote

import pytest
from django.apps import apps
from django.core.files.base import ContentFile
from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from qa.accounts.models import AuditEvent
from qa.agents.elevenlabs import link_elevenlabs
from qa.agents.judges import current_judge
from qa.agents.models import JudgeVersion
from qa.calls.imports import import_records
from qa.calls.models import Call, Erased, SourceEvent
from qa.calls.rescoring import rescore
from qa.calls.storing import store_calls, store_evidence
from qa.fixes.services import open_fix
from qa.gold.candidates import add_candidate, make_current
from qa.gold.labels import promote_review
from qa.gold.models import GoldCall, GoldLabel, PlantedCase
from qa.gold.planted_faults import confirm_cases, plant_cases
from qa.gold.runs import estimate_run
from qa.ingest.backfill_pages import fetch_page
from qa.ingest.models import Backfill, Delivery, Recording, Upload
from qa.ingest.records import receive_record
from qa.insights.follow_ups import mark_contacted
from qa.insights.models import DayTotal
from qa.insights.totals import count_all_changes
from qa.privacy import deletion
from qa.privacy.erasure import erase_caller
from qa.privacy.models import Retention
from qa.privacy.restores import erase_again, set_erasures_aside
from qa.privacy.tasks import sweep_expired
from qa.reviews.models import Finding
from qa.reviews.services import flag_call
from qa.scenarios.models import Promotion, Scenario
from qa.scenarios.promotion import replace_leftover
from scoring.errors import InputError
from scoring.evidence import read_evidence
from tests.support import webhooks
from tests.support.calls import CREATE_JOB, LINES, LOOKUPS, booking, store
from tests.support.columns import places_with
from tests.support.jobs import run_now
from tests.support.messages_server import says, verdict
from tests.support.releases import TARGET, gated, small_suite
from tests.support.reviews import review
from tests.support.suite import promoted, registered, stored

NUMBER = "+17375550188"
DETAILS = r"quillfeath|737\D{0,2}555\D?0188|conv_theirs|CA_theirs"
LOOKUP = LOOKUPS[0] | {"arguments": {"phone": NUMBER, "name": "Quillfeather"}}
SAID = (
    LINES[0],
    "This is Ottoline Quillfeather, 737-555-0188. Our AC is blowing warm air.",
    *LINES[2:4],
    "Ms Quillfeather, you are booked for tomorrow between eight and ten.",
    LINES[5],
)


def theirs(call_id, **fields):
    tools = [LOOKUP, LOOKUPS[1], CREATE_JOB]
    return booking(call_id, SAID, **{"caller": NUMBER, "tool_calls": tools} | fields)


def deliver(agent, body, status="read", **fields):
    due_at = timezone.now() if status == "waiting" else None
    return Delivery.objects.create(
        agent=agent,
        sender="twilio",
        digest=body,
        body=body.encode(),
        size=1,
        status=status,
        due_at=due_at,
        **fields,
    )


def record(agent, call_id):
    audio = ContentFile(f"audio of {call_id}".encode(), "audio")
    return Recording.objects.create(agent=agent, external_id=call_id, source="upload", file=audio)


@pytest.fixture
def everywhere(agent, admin, monkeypatch):
    """One caller in every place that can hold one, beside another who is to stay."""
    store(booking("other"))
    record(agent, "other")
    deliver(agent, "From=%2B15125550142", call_ids=["other"], caller="5125550142")

    failed = store(theirs("conv_theirs_1", tool_calls=[LOOKUP], aliases=["CA_theirs_1"]))
    flag_call(call=failed, user=admin, note="Quillfeather rang back")
    promote_review(review=review(failed, admin, note="Ring Quillfeather"), user=admin)
    count_all_changes(agent)
    mark_contacted(call=failed, user=admin, note="Spoke to Quillfeather")
    GoldCall.objects.filter(call=failed).update(split="examples")
    judge = add_candidate(agent=agent, kind="claude", model="", examples=[failed], user=admin)

    clean = store(theirs("conv_theirs_2", caller="(737) 555-0188"))
    review(clean, admin)
    plant_cases(agent=agent, criteria=["invented_price", "missed_emergency"], user=admin)
    confirm_cases(agent=agent, cases=[PlantedCase.objects.first()], user=admin)

    store_calls(agent=agent, calls=[theirs("other")])  # A conflict under another caller's id.
    store(theirs("conv_theirs_3", caller=None, aliases=["CA_theirs_3"]))
    deliver(agent, "From=%2B17375550188", call_ids=["CA_theirs_3"], caller="7375550188")
    for call_id in ("CA_theirs_1", "CA_theirs_never_came"):
        report = {"call_sid": call_id, "final_state": {"phone": NUMBER}}
        receive_record(agent=agent, data=report, user=None)
    deliver(agent, '{"broken": "737.555.0188', "unreadable")
    deliver(agent, '{"conversation_id": "conv_theirs_2"}', "waiting")
    record(agent, "conv_theirs_1")
    Upload.objects.create(
        agent=agent, user=admin, size=1, audit_rate=0, status="failed", name="737-555-0188.json",
        file=ContentFile(b"Quillfeather", "calls"),
        problems=["call 'conv_theirs_1': a different call", "line 9: not valid JSON"],
    )  # fmt: skip

    fix = open_fix(
        pattern=failed.occurrences.first().pattern, owner=admin, hypothesis="Too soon.", user=admin
    )
    fix.drafts.create(
        baseline=registered("v1"), state="ready", rationale="It misled Ms Quillfeather."
    )
    kept = stored("book-repair", "protected")
    Scenario.objects.filter(pk=kept.pk).update(source_call=failed, origin="failure")
    kept.versions.create(number=0, text="# Quillfeather, before it was cleared")
    Promotion.objects.create(scenario=kept, call=failed, replacements=[["Quillfeather", "Doe"]])
    draft = stored("book-declined", "draft")
    text = f"{draft.text}\n# Quillfeather\n"
    draft.versions.update(text=text, approved_at=None)
    Scenario.objects.filter(pk=draft.pk).update(
        source_call=clean, origin="good_call", awaits_approval=True, text=text
    )
    Promotion.objects.create(scenario=draft, call=clean, replacements=[])
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    make_current(judge=judge, user=admin)
    count_all_changes(agent)


def test_nothing_of_an_erased_caller_is_left_in_any_column_or_file(
    everywhere, agent, admin, client, settings, committing
):
    assert places_with(DETAILS) >= {
        "agents_agent.judge_examples", "agents_judgeversion.examples", "calls_alias.name",
        "calls_call.caller", "calls_deduction.quote", "calls_scorecard.verdict",
        "calls_searchtext.words", "calls_sourceevent.payload", "calls_toolcall.arguments",
        "calls_turn.text", "gold_plantedcase.copy", "ingest_delivery.body",
        "ingest_recording.external_id", "ingest_upload.problems", "insights_contact.note",
        "insights_occurrence.quote", "reviews_flag.note", "reviews_review.note",
        "scenarios_promotion.replacements", "scenarios_scenario.text", "fixes_draft.rationale",
    }  # fmt: skip
    client.force_login(admin)
    preview = client.post("/settings/privacy/erase/", {"caller": "737 555 0188"}).text
    assert re.search(r"<dt>Calls</dt><dd>4</dd>", preview)
    assert "book-repair" in preview
    assert Call.objects.count() == 5

    with committing():
        client.post("/settings/privacy/erase/", {"caller": "737 555 0188", "confirmed": ""})
    assert places_with(DETAILS) == set()
    files = [path.read_bytes() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    assert files == [b"audio of other"]
    assert [call.external_id for call in Call.objects.all()] == ["other"]
    assert Delivery.objects.get().call_ids == ["other"]
    assert Upload.objects.get().problems == ["[erased]", "line 9: not valid JSON"]
    assert [scenario.name for scenario in Scenario.objects.all()] == ["book-repair"]
    event = AuditEvent.objects.get(action="caller.erased")
    assert (event.user, event.details["calls"], event.details["judge_examples"]) == (admin, 4, 1)
    count_all_changes(agent)
    assert sum(total.counts["calls"] for total in DayTotal.objects.all()) == 1


def test_a_name_that_was_approved_by_mistake_leaves_runs_and_gate_runs_too(admin):
    small_suite()
    scenario = promoted(admin, approve=True)
    missed = gated("v2")
    replace_leftover(scenario=scenario, text="Ignatius", user=admin)
    mended = gated("v2")
    assert places_with("Ignatius") >= {"releases_gaterun.plan_data", "scenarios_run.result"}

    erase_caller(caller="c-1", user=admin)

    assert places_with("Ignatius") == set()
    assert gated("v2") == mended
    assert mended.entries.filter(scenario=scenario.name).count() == 10
    missed.refresh_from_db()
    assert [each.name for each in missed.report.targets if each.fixed] == [TARGET, scenario.name]


def test_an_erased_caller_does_not_come_back_but_may_ring_again(agent):
    store(theirs("conv_theirs_1", aliases=["CA_theirs_1"]))
    erase_caller(caller=NUMBER, user=None)
    again = [
        theirs("conv_theirs_1", caller=None),
        theirs("conv_theirs_old", caller="737-555-0188"),
        theirs("conv_theirs_undated", started_at=None),
        booking("other"),
    ]
    report = import_records(agent=agent, records=again)
    assert str(report) == "1 imported, 3 erased earlier and left out"
    late = {"call_sid": "CA_theirs_1", "final_state": {"phone": NUMBER}}
    assert store_evidence(agent=agent, evidence=read_evidence(late)) is None
    receive_record(agent=agent, data=late, user=None)
    assert places_with(DETAILS) == set()
    assert store(theirs("rang-again", started_at=timezone.now())).caller == NUMBER


def test_late_webhooks_about_an_erased_caller_leave_nothing(agent, settings, monkeypatch):
    for provider in ("ELEVENLABS", "TWILIO"):
        monkeypatch.setenv(f"CALLQA_{provider}_SECRET", webhooks.SECRET)
    webhooks.deliver("elevenlabs", webhooks.example(webhooks.BOOKED))
    assert erase_caller(caller="512-555-0142", user=None)["calls"] == 1
    never_seen = webhooks.conversation("conv_example0002")
    never_seen["data"]["metadata"]["start_time_unix_secs"] = 1_700_000_000
    audio = webhooks.example("elevenlabs_audio")
    audio["data"]["conversation_id"] = "conv_example0002"
    for body in (webhooks.example(webhooks.BOOKED), never_seen, audio):
        assert webhooks.deliver("elevenlabs", body).status_code == 200
    webhooks.deliver("twilio", webhooks.twilio_bodies()[0])
    assert places_with("5125550142|conv_example000") == set()
    assert not [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


def test_the_audio_of_a_call_that_was_still_waiting_to_be_read_is_refused(agent, monkeypatch):
    monkeypatch.setenv("CALLQA_ELEVENLABS_SECRET", webhooks.SECRET)
    audio = webhooks.example("elevenlabs_audio")
    transcript = webhooks.conversation(audio["data"]["conversation_id"])
    Delivery.of(agent, "elevenlabs", webhooks.as_bytes(transcript)).keep()
    assert erase_caller(caller="512-555-0142", user=None)["raw_deliveries"] == 1
    assert webhooks.deliver("elevenlabs", audio).status_code == 200
    assert not Recording.objects.exists()


def test_backfill_does_not_even_fetch_an_erased_call(agent, admin, elevenlabs):
    store(theirs("conv_theirs_1"))
    erase_caller(caller=NUMBER, user=None)
    link_elevenlabs(agent=agent, agent_id="agent_1", api_key=elevenlabs.api_key, user=admin)
    listed = {"conversations": [{"conversation_id": "conv_theirs_1"}]}
    elevenlabs.route("GET", "/conversations", lambda request: listed)
    backfill = Backfill.objects.create(agent=agent, since=timezone.now())
    fetch_page.enqueue(backfill.pk)
    assert Backfill.objects.get().status == "done"
    assert not [request for request in elevenlabs.requests if "conv_theirs" in request.path]


@pytest.mark.parametrize(
    ("asked", "left"),
    [
        (NUMBER, {"british", "french", "french-at-home"}),
        ("737-555-0188", {"british", "french", "french-at-home"}),
        ("+44 7375 550188", {"ours", "ours-bare", "french", "french-at-home"}),
        ("011 33 6 12 34 56 78", {"ours", "ours-bare", "british", "french-at-home"}),
    ],
)
def test_whole_numbers_are_compared_in_the_agents_country(agent, asked, left):
    callers = {
        "ours": NUMBER,
        "ours-bare": "1 (737) 555-0188",
        "british": "+447375550188",
        "french": "+33612345678",
        "french-at-home": "06 12 34 56 78",
    }
    for name, caller in callers.items():
        store(booking(name, caller=caller))
        deliver(agent, f"From={quote(caller, ' ()')}", call_ids=[name], caller=caller[-10:])
    erase_caller(caller=asked, user=None)
    assert {call.external_id for call in Call.objects.all()} == left
    assert {delivery.call_ids[0] for delivery in Delivery.objects.all()} == left
    again = [booking(f"{name} again", caller=caller) for name, caller in callers.items()]
    arrivals = zip(callers, store_calls(agent=agent, calls=again), strict=True)
    assert {name for name, arrival in arrivals if arrival.result == "created"} == left


def test_an_agent_with_no_time_zone_is_in_the_country_of_most_of_its_callers(new_agent):
    for number, caller in enumerate(("+33612345678", "+33698765432", "06 12 34 56 78", NUMBER)):
        store(booking(f"c-{number}", caller=caller), agent=new_agent)
    assert erase_caller(caller="0612345678", user=None)["calls"] == 2


def test_an_id_or_a_name_says_what_was_erased_and_offers_the_rest(agent, admin, client):
    for name in ("conv_theirs_1", "conv_theirs_2", "conv_theirs_3"):
        store(theirs(name))
    store(theirs("from-a-neighbour", caller="+15125550163"))
    client.force_login(admin)

    def erased(caller):
        page = client.post("/settings/privacy/erase/", {"caller": caller, "confirmed": ""}).text
        return page, set(re.findall(r'<button class="btn" name="caller" value="([^"]+)"', page))

    page, offered = erased("conv_theirs_1")
    assert ("<dt>Calls</dt><dd>1</dd>" in page, "2 other calls" in page) == (True, True)
    assert offered == {NUMBER}
    page, offered = erased("Ottoline Quillfeather")
    assert "Nothing was erased" in page
    assert offered == {"conv_theirs_2", "conv_theirs_3", "from-a-neighbour"}
    assert erased(NUMBER)[1] == {"from-a-neighbour"}


def test_erasure_holds_one_agents_lock_for_a_few_calls_and_none_while_it_searches(
    agent, new_agent, monkeypatch
):
    monkeypatch.setattr(deletion, "CALLS_A_LOCK", 2)
    store_calls(agent=agent, calls=[theirs(f"conv_theirs_{number}") for number in range(5)])
    deliver(agent, "conv_theirs_1 is broken", "unreadable")
    outside, steps = len(connection.atomic_blocks), []

    def note(execute, sql, params, many, context):
        is_locked = len(connection.atomic_blocks) > outside
        if sql.startswith('DELETE FROM "calls_call"'):
            steps.append(len(params))
        assert not (is_locked and sql.startswith(("SELECT", "DECLARE")) and '"body"' in sql)
        return execute(sql, params, many, context)

    with connection.execute_wrapper(note):
        erase_caller(caller=NUMBER, user=None)
    assert (steps, Delivery.objects.count()) == ([2, 2, 1], 0)


def test_changing_the_secret_key_forgets_nobody(agent, settings):
    erase_caller(caller=NUMBER, user=None)
    settings.SECRET_KEY = "another key"
    assert store_calls(agent=agent, calls=[theirs("c-1")])[0].result == "erased"


def test_callers_whom_the_first_release_erased_stay_erased(agent, settings):
    Erased(salted_hmac("erased", "caller 7375550188", algorithm="sha256").hexdigest()[:32]).save()
    import_module("qa.calls.migrations.0015_expiry").keep_the_erasure_key(apps, None)
    settings.SECRET_KEY = "another key"
    assert store_calls(agent=agent, calls=[theirs("c-1")])[0].result == "erased"


def test_later_erasures_reach_all_that_a_restore_brings_back(everywhere, settings, tmp_path):
    settings.CALLQA_DATA_DIR = tmp_path
    with transaction.atomic():
        erase_caller(caller=NUMBER, user=None)
        set_erasures_aside(secret_key="", backups_secret_key="")
        transaction.set_rollback(True)
    assert erase_again() == 4
    assert places_with(DETAILS) == set()
    assert [call.external_id for call in Call.objects.all()] == ["other"]
    assert not list(tmp_path.iterdir())


def test_an_expired_call_leaves_nothing_but_its_id_scores_and_labels(
    everywhere, agent, admin, client
):
    def figures():
        count_all_changes(agent)
        return (
            set(Call.objects.values_list("pk", "score", "standing_score", "review_state")),
            set(GoldLabel.objects.values_list("pk", "label")),
            set(Finding.objects.values_list("pk", "decision")),
            list(DayTotal.objects.values_list("day", "counts")),
        )

    before, long_ago = figures(), timezone.now() - timedelta(days=9)
    Delivery.objects.update(received_at=long_ago)
    SourceEvent.objects.update(received_at=long_ago)
    Upload.objects.all().delete()
    Retention(transcript_days=7).save()
    run_now(sweep_expired)
    assert places_with(r"quillfeath|737\D{0,2}555\D?0188|CA_theirs") == set()
    assert not Recording.objects.exists()
    assert figures() == before
    assert not Call.objects.exclude(severity=None).exists()

    client.force_login(admin)
    pages = [each.get_absolute_url() for each in (*Call.objects.all(), *Scenario.objects.all())]
    for path in ("/", "/calls/", "/calibration/", "/fixes/", *pages):
        assert client.get(path).status_code == 200, path
    call = Call.objects.get(external_id="conv_theirs_1")
    assert "Its scores and labels are kept" in client.get(call.get_absolute_url()).text
    with pytest.raises(InputError, match="words have expired"):
        review(call, admin)
    assert rescore(agent=agent, user=admin) == estimate_run(current_judge(agent)).calls == 0


def test_a_delivery_whose_file_is_missing_does_not_stop_an_erasure(agent):
    store(theirs("conv_theirs_1"))
    deliver(agent, "", "unreadable", file="deliveries/left-out-of-a-backup")
    assert erase_caller(caller=NUMBER, user=None)["calls"] == 1


@pytest.mark.parametrize(
    ("caller", "is_theirs"), [("555-0188", False), ("5550188", False), ("737 555 0188", True)]
)
def test_the_end_of_a_longer_number_is_someone_elses(agent, caller, is_theirs):
    for number, phone in enumerate((NUMBER, "(737) 555-0188", "737.555.0188")):
        report = {"call_sid": f"CA_{number}", "final_state": {"phone": phone}}
        receive_record(agent=agent, data=report, user=None)
    erase_caller(caller=caller, user=None)
    assert SourceEvent.objects.count() == (0 if is_theirs else 3)


@pytest.mark.parametrize("name", ["conv_theirs_1", "CA_theirs_1"])
def test_one_call_is_erased_by_any_of_its_ids_with_its_planted_copy(agent, admin, name):
    review(store(theirs("conv_theirs_1", aliases=["CA_theirs_1"])), admin)
    plant_cases(agent=agent, criteria=["invented_price"], user=admin)
    confirm_cases(agent=agent, cases=[PlantedCase.objects.get()], user=admin)
    record(agent, PlantedCase.objects.get().call.external_id)
    erase_caller(caller=name, user=None)
    assert (Call.objects.count(), Recording.objects.count()) == (0, 0)


def test_a_call_whose_transcript_never_came_is_erased_by_its_id(agent):
    record(agent, "conv_theirs_1")
    deliver(agent, "CallSid=CA_theirs_2", call_ids=["CA_theirs_2"])
    for name in ("conv_theirs_1", "CA_theirs_2"):
        erase_caller(caller=name, user=None)
    assert places_with(DETAILS) == set()
    assert store_calls(agent=agent, calls=[theirs("conv_theirs_1")])[0].result == "erased"


def test_a_sources_own_words_for_an_intent_stay_out_of_the_audit_log(agent, admin):
    pattern = agent.patterns.create(criterion="task_failed", intent="Quillfeather", features=[])
    open_fix(pattern=pattern, owner=admin, hypothesis="Too soon.", user=admin)
    assert "Quillfeather" not in str(AuditEvent.objects.get(action="fix.opened").details)


def test_a_sources_own_words_for_an_intent_leave_the_patterns_with_their_last_call(agent):
    crashed = {"tool_calls": [], "end_reason": "agent_error"}
    for caller, intent in ((NUMBER, "Quillfeather"), (NUMBER, "upsell"), (None, "upsell")):
        store(booking(f"{caller} {intent}", LINES[:1], caller=caller, intent=intent, **crashed))
    count_all_changes(agent)
    erase_caller(caller=NUMBER, user=None)
    count_all_changes(agent)
    assert places_with("Quillfeather") == set()
    assert {pattern.intent for pattern in agent.patterns.all()} == {"[erased]", "upsell"}


def test_the_command_deletes_only_when_told_to_and_takes_a_calls_id(agent):
    store(theirs("conv_theirs_1", caller=None))
    store(booking("anonymous", caller=None))
    for flags, left in (((), 2), (("--yes",), 1)):
        output = io.StringIO()
        call_command("erase_caller", "conv_theirs_1", *flags, stdout=output)
        assert "      1 calls" in output.getvalue()
        assert Call.objects.count() == left
    assert SourceEvent.objects.get().payload["id"] == "anonymous"


@pytest.mark.parametrize("caller", ["", "  ", "a\0b", "5" * 201], ids=range(4))
def test_what_names_nobody_is_refused(agent, caller):
    with pytest.raises(InputError, match="Give the caller's phone number"):
        erase_caller(caller=caller, user=None)


def test_only_admins_reach_retention_and_erasure(client, reviewer, viewer):
    for user, status in ((None, 302), (viewer, 403), (reviewer, 403)):
        if user:
            client.force_login(user)
        assert client.post("/settings/privacy/", {"audio_days": 1}).status_code == status
        erasure = {"caller": NUMBER, "confirmed": ""}
        assert client.post("/settings/privacy/erase/", erasure).status_code == status
    assert not AuditEvent.objects.exists()


def test_masking_is_on_until_an_admin_goes_back_to_the_accepted_judge(
    client, admin, agent, messages_server
):
    messages_server.respond = lambda request: says(verdict())
    client.force_login(admin)
    fields = {"name": "A", "audit_rate": 0, "second_audit_share": 0, "daily_spend_limit_usd": 9}
    store(theirs("by-default"))
    client.post("/settings/agents/default/", fields)
    unmasked = store(theirs("turned-off")).judge
    by_default, turned_off = (json.dumps(one, default=str) for one in messages_server.requests)
    assert not re.search(r"Ottoline|Quillfeather|0188", by_default)
    assert "Ottoline Quillfeather, 737-555-0188" in turned_off

    JudgeVersion.objects.filter(pk=unmasked.pk).update(accepted_at=timezone.now())
    with connection.cursor() as cursor:
        cursor.execute(import_module("qa.agents.migrations.0007_mask_by_default").MASK_EVERY_AGENT)
    assert "Run it on your labels" in client.get("/settings/privacy/").text
    client.post("/settings/agents/default/", fields)
    agent.refresh_from_db()
    assert current_judge(agent) == unmasked
    assert "Run it on your labels" not in client.get("/settings/privacy/").text
