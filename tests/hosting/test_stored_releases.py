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


def test_an_idle_agent_moves_to_the_general_rubric_and_one_with_scenarios_is_offered_it(tmp_path):
    made, backup = Installation(tmp_path), tmp_path / "backup.zip"
    with ZipFile(RELEASES / "0.1.0" / "backup.zip") as stored, ZipFile(backup, "w") as copy:
        for name in stored.namelist():
            copy.writestr(name, stored.read(name) + ADD_IDLE_AGENT * (name == "database.sql"))
    with made.postgres.running():
        made.run("restore", backup)
        printed = made.run("shell", "--command", READ_RUBRICS).stdout

    assert json.loads(printed.splitlines()[-1]) == [
        ["default", "home-services", True, True],
        ["idle", "home-services", True, True],
        ["idle", "general", True, False],
    ]
