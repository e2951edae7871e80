from datetime import timedelta

import pytest
from django.utils import timezone

from qa.calls.exports import export_calls
from qa.calls.models import Call, SharedText, SourceEvent
from qa.calls.rows import load_call
from qa.calls.storing import store_calls
from qa.insights.totals import count_all_changes
from qa.privacy.erasure import erase_caller
from qa.privacy.models import Retention
from qa.privacy.retention import delete_expired
from scoring.formats import read_call
from tests.support.calls import booking, store

PROMPT = "A visit costs $89."
TOOLS = [{"name": "create_job", "description": "Books it."}, {"name": "Bye", "built_in": "other"}]


def briefed(call_id="c-1", **fields):
    return booking(call_id, **{"instructions": PROMPT, "tools": TOOLS} | fields)


def test_instructions_and_tools_are_stored_once_and_come_back(agent):
    calls = [briefed(f"c-{n}", variables={"n": n}, language="es") for n in range(3)]
    store_calls(agent=agent, calls=calls[:2])
    store(calls[2])
    assert SharedText.objects.count() == 2
    kept = [*Call.objects.values_list("details"), *SourceEvent.objects.values_list("payload")]
    assert PROMPT not in str(kept)
    assert "Books it" not in str(kept)
    assert [read_call(record) for record in export_calls(Call.objects.order_by("pk"))] == calls
    assert {arrival.result for arrival in store_calls(agent=agent, calls=calls)} == {"duplicate"}


@pytest.mark.parametrize("step", [1, -1])
def test_the_fuller_instructions_win_in_either_order(agent, step):
    for copy in [booking(), briefed(instructions="A visit"), briefed()][::step]:
        store(copy)
    assert load_call(Call.objects.get()) == briefed()
    assert SharedText.objects.count() == 2


def test_erasure_and_retention_take_only_texts_that_no_call_uses(agent):
    old = timezone.now() - timedelta(days=9)
    store(briefed("erased", caller="+17375550188", instructions="This is Ms Quillfeather."))
    store(briefed("expired", started_at=old, instructions="This is Mr Oakhollow."))
    kept = store(briefed("kept", started_at=timezone.now()))
    erase_caller(caller="+17375550188", user=None)
    assert not SharedText.objects.filter(text__contains="Quillfeather").exists()
    count_all_changes(agent)
    Retention.objects.update_or_create(defaults={"transcript_days": 7})
    assert delete_expired() == 1
    assert {text.pk for text in SharedText.objects.all()} == {kept.instructions_id, kept.tools_id}
