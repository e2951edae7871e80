"""A call's own fields: found, filtered, shown, exported and counted."""

import csv
import io
from html import unescape
from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.postgres.search import SearchVector
from django.db import connection
from django.db.models import Value

from qa.calls import search
from qa.calls.fields import MOST_FIELDS, fields_of
from qa.calls.models import SearchText
from qa.calls.storing import store_calls
from qa.privacy.expiry import expire_calls
from scoring.formats import read_calls
from tests.support.api import api_client, results
from tests.support.calls import booking, false_booking, store

NORTH = {"clinic": "Clínica Northside", "2": "second"}


@pytest.fixture
def calls(agent, admin, client):
    client.force_login(admin)
    return [
        store(booking("north", variables=NORTH, direction="inbound")),
        store(false_booking("capped", metadata=NORTH | {"customer": {"tier": 2}})),
        store(booking("south", variables={"clinic": "=South: 1"}, language="es-MX")),
        store(booking("none", end_reason="silence_timeout")),
    ]


def listed(client, **query):
    response = client.get("/calls/", query, follow=True)
    return {line.call_id for line in response.context["lines"]}


def test_what_counts_as_a_field():
    assert fields_of(
        {
            "language": "pt_BR",
            "variables": {"a:b": " x\n y ", "vip": True, "language": "Dutch", "site": 1, "e": None},
            "metadata": {"site": 2, "tags": ["x", 3], "summary": "s", "long": "x" * 201},
        }
    ) == {
        "language": "pt",
        "a_b": "x y",
        "vip": "true",
        "variables.language": "Dutch",
        "site": "1",
        "metadata.site": "2",
        "tags": "x, 3",
    }
    assert len(fields_of({"metadata": {str(n): n for n in range(999)}})) == MOST_FIELDS


@pytest.mark.parametrize("newest", [0, search.NEWEST_CALLS], ids=["looked up", "joined"])
def test_fields_are_searched_filtered_shown_and_exported(calls, client, admin, monkeypatch, newest):
    monkeypatch.setattr(search, "NEWEST_CALLS", newest)
    assert listed(client, q="clinica northside") == {"north", "capped"}
    assert "Clinic: Clínica <mark>Northside</mark>" in client.get("/calls/?q=northside").text
    for asked, found in {
        ("clinic:Clínica Northside", "clinic:=South: 1"): {"north", "capped", "south"},
        ("clinic:Clínica Northside", "customer.tier:2"): {"capped"},
        ("clinic:",): {"none"},
        ("2:",): {"south", "none"},
        ("language:es",): {"south"},
        ("language:en",): {"north", "capped", "none"},
        ("direction:inbound",): {"north"},
        ("end_reason:silence_timeout",): {"none"},
        ("clinic",): set(),
        ("clinic:\0",): set(),
    }.items():
        assert listed(client, field=asked) == found, asked
    assert listed(client, **{"field.customer.tier": "2", "field.clinic": ""}) == {"capped"}
    answer = results(api_client(admin), "calls/", field="customer.tier:2")
    assert [call["id"] for call in answer] == ["capped"]
    for refused in ({"field": "5%"}, {"outcome": "5%"}):
        assert api_client(admin).get("/api/v1/calls/", refused).status_code == 400

    (line,) = client.get("/calls/?q=none&column=clinic&column=end_reason").context["lines"]
    assert line.cells == ["", "Silence timeout"]
    export = client.post("/calls/export/?field=language:es", {"format": "csv"})
    (row,) = csv.DictReader(export.getvalue().decode("utf-8-sig").splitlines())
    assert row["field_clinic"] == "'=South: 1"


def test_each_figure_of_a_breakdown_opens_its_calls_and_none_counts_an_audit(calls, client):
    store(false_booking("drawn", variables=NORTH), audit=True)
    rows = dict(client.get("/?by=clinic&period=all").context["by_field"]["rows"])
    assert list(rows) == ["Clínica Northside", "Not set", "=South: 1"]
    count, mean, _, capped = rows["Clínica Northside"]
    assert count[0].value == "2"
    assert mean[0].value == f"{(calls[0].score + calls[1].score) / 2:.1f}"
    assert capped[0].detail.startswith("1 of 2; ")
    opened = [
        {line.call_id for line in client.get(unescape(url)).context["lines"]}
        for _, url in (count, capped, rows["Not set"][0])
    ]
    assert opened == [{"north", "capped"}, {"capped"}, {"none"}]


def test_a_calls_page_shows_its_fields_and_what_the_agent_was_told(calls, client):
    told = store(booking("told", variables={"site": "<East>"}, instructions="Say {{site}}."))
    page = client.get(told.get_absolute_url()).text
    assert "Site: &lt;East&gt;" in page
    assert "Say &lt;East&gt;." in page


def test_fields_follow_a_fuller_copy_and_expiry(calls, client, agent):
    store(booking("none", end_reason="silence_timeout", variables={"campaign": "Spring"}))
    assert listed(client, field="campaign:Spring", q="spring") == {"none"}
    expire_calls(agent, [calls[0].pk, calls[1].pk])
    assert listed(client, q="northside") == set()
    assert "Northside" not in client.get("/calls/fields/").text
    assert "Northside" not in client.get("/?by=clinic&period=all").text


def test_the_upgrade_indexes_stored_calls(calls, client):
    SearchText.objects.update(fields={}, words=SearchVector(Value("warm air"), config="english"))
    migration = import_module("qa.calls.migrations.0020_own_fields")
    migration.index_fields(apps, connection.schema_editor())
    found = listed(client, q='clinica "warm air"', field="clinic:Clínica Northside")
    assert found == {"north", "capped"}


OWN = "Clinic,Source,Language,Speakers,Card number,Notes,<b>x:y</b>"
SAYS = f"=North\0side,recording,Spanish,2,4111111111111111,{'long ' * 99},n/a"


@pytest.mark.parametrize(
    "table",
    [
        "call_id,speaker,text{0},Mood\nc-1,agent,Hello.{1},calm\nc-1,caller,Hi.{1},cross",
        'transcript{0}\n"Agent: Hello.\nCaller: Hi."{1}',
    ],
    ids=["a row a turn", "a row a call, with no id"],
)
def test_a_tables_other_columns_become_fields_also_of_calls_stored_without_them(table, agent):
    def imported(*more):
        calls = list(read_calls(io.BytesIO(table.format(*more).encode()), "calls.csv"))
        return store_calls(agent=agent, calls=calls)[0].result

    results = [imported("", ""), *(imported(f",{OWN}", f",{SAYS}") for _ in range(2))]

    assert results == ["created", "updated", "duplicate"]
    assert SearchText.objects.get().fields == {
        "clinic": "=North\ufffdside",
        "source_column": "recording",
        "speakers_column": "2",
        "card_number": "[card removed]",
        "language": "es",
    }
