from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.postgres.search import SearchVector
from django.db import connection
from django.db.models import Value
from django.http import QueryDict

from qa.agents.services import create_agent
from qa.calls import search
from qa.calls.filters import CallFilter
from qa.calls.models import Call, SearchText
from scoring.example import RUBRIC_FILE
from tests.support.calls import LINES, booking, false_booking, store
from tests.support.reviews import review


def found(user, query=""):
    calls = CallFilter(QueryDict(query), request=SimpleNamespace(user=user)).qs
    return " ".join(call.external_id for call in calls)


@pytest.fixture
def calls(reviewer):
    other = create_agent(slug="other", name="Other", rubric_text=RUBRIC_FILE.read_text())
    gas = (*LINES[:5], "Thanks. The furnaces rattle too.")
    store(booking("clean", started_at="2026-07-01T23:59:30Z", agent_version="v1", aliases=["CA1"]))
    store(false_booking("capped", started_at="2026-07-02T00:00:00Z", caller="(737) 555-0100"))
    store(booking("rattle", gas, started_at="2026-07-03T09:00:00Z", caller="x-7"), agent=other)
    store(booking("planted"), kind=Call.Kind.CHALLENGE)
    review(store(false_booking("seen", started_at="2026-06-01T09:00:00Z", caller=None)), reviewer)
    store(booking("clean", gas))


def test_each_filter_finds_its_calls(calls, viewer):
    expected = {
        "": "rattle capped clean seen",
        "order=oldest": "seen clean capped rattle",
        "order=lowest": "capped seen clean rattle",
        "order=highest": "rattle clean seen capped",
        "agent=other": "rattle",
        "version=v1": "clean",
        "since=2026-07-01&until=2026-07-01": "clean",
        "since=2026-07-01&until=2026-07-02T00:00:00Z": "clean",
        "kind=challenge": "planted",
        "kind=all&since=2026-07-03": "planted rattle",
        "conflict=true": "clean",
        "conflict=false": "rattle capped seen",
        "band=failed": "capped seen",
        "band=failed&band=excellent&band=partly_checked": "rattle capped clean seen",
        "band=": "rattle capped clean seen",
        "outcome=booked": "rattle clean",
        "intent=cancel": "",
        "status=incomplete": "",
        "criterion=false_confirmation": "capped seen",
        "cap=any": "capped seen",
        "cap=none": "rattle clean",
        "cap=false_confirmation": "capped seen",
        "cap=invented_price": "",
        "dimension=accuracy": "capped seen",
        "dimension=latency": "",
        "score_from=0&score_below=80": "capped seen",
        "score_below=0": "",
        "confirmed=false_confirmation": "seen",
        "rejected=false_confirmation": "",
        "review=queued": "capped",
        "review=reviewed": "seen",
        "review=unreviewed": "rattle capped clean",
    }
    assert {query: found(viewer, query) for query in expected} == expected


@pytest.fixture(
    params=[(), ("NEWEST_CALLS",)],
    ids=["said lately", "seldom said, or not lately"],
)
def each_way_of_searching(request, monkeypatch):
    for limit in request.param:
        monkeypatch.setattr(search, limit, 0)


@pytest.mark.usefixtures("each_way_of_searching")
def test_search_finds_words_ids_aliases_and_numbers(calls, viewer):
    expected = {
        "furnace": "rattle",
        '"furnace rattles"': "rattle",
        '"rattle furnace"': "",
        "warm -furnace": "capped clean seen",
        "capped": "capped",
        "CA1": "clean",
        "x-7": "rattle",
        "%2B17375550100": "capped",
        "512.555.0142": "clean",
        "212.555.0142": "",
        "'); drop table:* !(": "",
    }
    assert {text: found(viewer, f"q={text}") for text in expected} == expected


@pytest.mark.usefixtures("each_way_of_searching")
def test_an_id_that_is_also_a_word_finds_both(viewer):
    store(booking("furnace"))
    store(booking("said", (*LINES[:5], "And the furnace?")))
    assert found(viewer, "q=furnace") == "said furnace"


@pytest.mark.parametrize(
    "query",
    [
        "band=great",
        "outcome=won",
        "dimension=charm",
        "since=soon",
        "agent=nobody",
        "q=%00",
        "criterion=%00",
        "score_from=nan",
    ],
)
def test_a_filter_that_cannot_be_read_matches_nothing(viewer, query):
    store(booking())
    assert found(viewer, query) == ""


TYPESET = "¿Cuándo viene José? The boiler—it leaks…badly. O\u2019Neil, Große Straße, cafe\u0301."
PLAIN = "Cuando viene Jose? The boiler - it leaks... badly. O'Neil, Grosse Strasse, cafe."
SPELLINGS = (
    *("cuando", "CUÁNDO", "¿cuándo?", "jose", "José", "boiler", "boiler—it", "leaks", "badly…"),
    *("O'Neil", "O\u2019Neil", "strasse", "Straße", "café", "“viene José”", "«cuando viene»"),
)


def test_accents_and_typography_matter_in_neither_query_nor_transcript(viewer):
    store(booking("typeset", (*LINES[:5], TYPESET)))
    store(booking("plain", (*LINES[:5], PLAIN)))
    store(booking("other", (*LINES[:5], "ПРИВЕТ, किताब")))
    expected = dict.fromkeys(SPELLINGS, "plain typeset")
    expected |= {"“José viene”": "", "warm -josé": "other", "привет": "other", "किताब": "other"}
    assert {text: found(viewer, f"q={text}") for text in expected} == expected


def test_upgrade_indexes_stored_calls_again(viewer):
    store(booking("typeset", (*LINES[:5], TYPESET)))
    SearchText.objects.update(words=SearchVector(Value(TYPESET), config="english"))
    assert found(viewer, "q=jose") == ""
    migration = import_module("qa.calls.migrations.0012_search_without_accents")
    migration.index_again(apps, connection.schema_editor())
    assert {found(viewer, f"q={text}") for text in (*SPELLINGS, '"warm air"')} == {"typeset"}
