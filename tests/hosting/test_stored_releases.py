"""Data stored by any release opens, whole, in this one."""

import json
import re
from html import unescape
from urllib.parse import urlsplit
from zipfile import ZipFile

import httpx2
import pytest
from django.urls import resolve

from scoring.tally import PRAISE
from tests.support.processes import Installation
from tests.support.stored_release import RELEASES, expected_of, read_back

PASSWORD = "only-in-this-test"
SET_PASSWORD = f"u = User.objects.get(username='admin'); u.set_password({PASSWORD!r}); u.save()"
BANDS = """
import json
from collections import Counter
from qa.insights.figures import Figures
bands = lambda model: Figures.sum(model.objects.values_list("counts", flat=True)).named("band")
calls = Call.objects.live().filter(counted__isnull=False).exclude(band="")
reviews = Review.objects.filter(scorecard__partly_checked=True)
print(json.dumps([
    Counter(calls.values_list("band", flat=True)), bands(CountedCall), bands(DayTotal),
    Counter(reviews.values_list("band", flat=True)),
]))
"""
MUST_OPEN = {
    *("overview:index", "calls:detail", "calibration:index", "scenarios:detail"),
    *("releases:run", "fixes:fix", "rubric:index", "connections:index"),
}
# As `add_agent` of 0.1.0 left one: the shipped rubric, and nothing that rests on it.
ADD_IDLE_AGENT = b"""
CREATE TEMP TABLE idle AS SELECT * FROM public.agents_agent;
UPDATE idle SET id = 900, slug = 'idle';
INSERT INTO public.agents_agent SELECT * FROM idle;
INSERT INTO public.agents_rubricversion (number, text, version, note, created_at, agent_id)
SELECT 1, text, version, '', created_at, 900 FROM public.agents_rubricversion;
"""
ADD_PENDING_WORK = b"""
SET search_path = public;
UPDATE scenarios_trial SET due_at = now() WHERE id = (SELECT min(id) FROM scenarios_trial);
UPDATE releases_gaterun SET in_worker = true, state = 'queued', verdict = '', blocks = false
WHERE id = (SELECT min(id) FROM releases_gaterun);
UPDATE insights_deployment SET due_at = now(), attempts = 2
WHERE id = (SELECT min(id) FROM insights_deployment);
UPDATE ingest_recording SET status = 'fetching';
INSERT INTO ingest_backfill (is_scheduled, elevenlabs_agent_id, since, until, status, due_at,
    cursor, failures, cause, added, known, unreadable, agent_id)
VALUES (false, 'a', now(), now(), 'running', now(), '', 1, '', 0, 0, 0, 900);
INSERT INTO ingest_upload (name, file, size, audit_rate, created_at, status, attempts, touched_at,
    bytes_read, summary, problem_count, problems, agent_id, user_id)
SELECT 'a', 'a', 1, 0, now(), 'running', 1, now(), 0, '', 0, '{}', 900, min(id) FROM accounts_user;
INSERT INTO gold_judgerun (state, note, in_batches, batch_id, batch_done, due_at, failures,
    estimate_usd, cost_usd, created_at, judge_id, rubric_version_id)
SELECT 'running', '', false, '', 0, now(), 0, 0, 0, now(), min(id), 1 FROM agents_judgeversion;
INSERT INTO insights_draft (state, model, rationale, problem, cost_usd, created_at, due_at,
    attempts, baseline_id, fix_id)
SELECT 'waiting', '', '', '', 0, now(), now(), 1, min(id), 1 FROM scenarios_agentundertest;
INSERT INTO insights_channel (id, kind, name, encrypted_url, topics, site, created_at, agent_id)
VALUES (900, 'email', 'a@example.com', '', '{}', '', now(), 900);
INSERT INTO insights_message (subject, body, created_at, due_at, attempts, problem, channel_id)
VALUES ('', '', now(), now(), 3, '', 900);
INSERT INTO accounts_auditevent (action, subject, details, created_at, user_id)
SELECT 'scenarios.cases_requested', 'default', '{}', now(), min(id) FROM accounts_user;
"""
READ_JOBS = """
import json
from qa.jobs.kinds import kind_of
found = {kind_of(job).work.__name__: job.failures for job in Job.objects.all()}
print(json.dumps([found, Trial.objects.filter(is_waiting=True).count()]))
"""
READ_RUBRICS = """
import json
from qa.agents.rubric_upgrades import is_first_default
print(json.dumps([
    [it.agent.slug, it.rubric.name, it.version == it.rubric.version, is_first_default(it.text)]
    for it in RubricVersion.objects.order_by("agent", "number")
]))
"""


@pytest.fixture(scope="module", params=sorted(RELEASES.iterdir()), ids=lambda path: path.name)
def upgraded(request, tmp_path_factory):
    made = Installation(tmp_path_factory.mktemp("upgraded"))
    made.release = request.param
    with made.postgres.running():
        made.run("restore", made.release / "backup.zip")
        made.found = read_back(made)
        yield made
        made.close()


def losses(then, now, path=""):
    """Where `now` no longer says what `then` did. A later release may add keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        for key, value in then.items():
            yield from losses(value, now.get(key, ...), f"{path}/{key}")
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from losses(*pair, f"{path}/{index}")
    elif then != now:
        yield f"{path}: {then!r} became {now!r}"


def test_every_row_call_label_scenario_and_recording_is_still_there(upgraded):
    expected = expected_of(upgraded.release)
    assert all(expected.values())
    del expected["rows"]["insights.ChangedCall"]  # A work list, to which an upgrade may add.
    # A model may have moved to another app.
    now = {label.partition(".")[2]: label for label in upgraded.found["rows"]}
    expected["rows"] = {
        label if label in upgraded.found["rows"] else now[label.partition(".")[2]]: count
        for label, count in expected["rows"].items()
    }
    for call in expected["calls"].values():
        card = call["scorecard"]
        if card["partly_checked"] and card["band"] in PRAISE:
            card["band"] = "partly_checked"
    assert list(losses(expected, upgraded.found)) == []


def test_totals_and_reviews_agree_with_the_calls_on_what_was_partly_checked(upgraded):
    output = upgraded.run("shell", "--verbosity=0", "--command", BANDS).stdout
    calls, counted, totals, reviews = json.loads(output)
    assert calls["partly_checked"]
    assert calls == counted == totals
    assert reviews.keys().isdisjoint(PRAISE)


def test_one_page_of_every_kind_that_a_link_leads_to_opens(upgraded):
    upgraded.run("shell", "--command", SET_PASSWORD)
    with httpx2.Client(base_url=upgraded.serve().url, follow_redirects=True, timeout=60) as client:
        login = client.get("/")
        form = {"username": "admin", "password": PASSWORD}
        client.post(login.url, data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})
        statuses, links = {}, ["/"]
        for link in links:
            if (name := resolve(urlsplit(link).path).view_name) not in statuses:
                page = client.get(link)
                statuses[name] = page.status_code
                links += map(unescape, re.findall(r'<a [^>]*href="(/[^"]*)"', page.text))
    assert {name: status for name, status in statuses.items() if status != 200} == {}
    assert statuses.keys() >= MUST_OPEN


@pytest.fixture(scope="module")
def amended(tmp_path_factory):
    """The first release's backup, with more in it."""
    folder, more = tmp_path_factory.mktemp("amended"), ADD_IDLE_AGENT + ADD_PENDING_WORK
    made, backup = Installation(folder), folder / "backup.zip"
    with ZipFile(RELEASES / "0.1.0" / "backup.zip") as stored, ZipFile(backup, "w") as copy:
        for name in stored.namelist():
            copy.writestr(name, stored.read(name) + more * (name == "database.sql"))
    with made.postgres.running():
        made.run("restore", backup)
        return made.run("shell", "--command", READ_JOBS + READ_RUBRICS).stdout.splitlines()


def test_pending_work_becomes_jobs(amended):
    jobs, waiting_trials = json.loads(amended[-2])
    untried = "run_trial play_queued fetch_recording import_upload advance_run draft_cases"
    expected = dict.fromkeys([*untried.split(), "rescore_calls_that_waited"], 0)
    expected |= {"carry_out": 2, "fetch_page": 1, "write_draft": 1, "send_message": 3}
    assert (jobs, waiting_trials) == (expected, 1)


def test_an_idle_agent_moves_to_the_general_rubric_and_one_with_scenarios_is_offered_it(amended):
    assert json.loads(amended[-1]) == [
        ["default", "home-services", True, True],
        ["idle", "home-services", True, True],
        ["idle", "general", True, False],
    ]
