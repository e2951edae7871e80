import pytest

from qa.calls.sentence_model import rescore_calls_that_waited
from scoring.judges.local.model import SENTENCE_MODEL
from scoring.pretrained import ModelUnavailableError
from tests.support.calls import booking, false_booking, store


def test_calls_scored_without_the_model_are_scored_again_when_it_arrives(db, monkeypatch, tmp_path):
    store(booking("in time"))
    with monkeypatch.context() as patch:
        patch.setenv("CALLQA_SENTENCE_MODEL", str(tmp_path))
        early = store(false_booking("early"))
    assert (early.caps, early.scorecard.gaps["false_confirmation"]) == ([], "no_model")

    assert rescore_calls_that_waited() == 1

    early.refresh_from_db()
    assert "false_confirmation" in early.caps
    assert rescore_calls_that_waited() == 0


def test_folder_without_the_model_is_named_with_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("CALLQA_SENTENCE_MODEL", str(tmp_path))

    with pytest.raises(ModelUnavailableError, match=r"lacks config\.json, model\.safetensors"):
        SENTENCE_MODEL.fetch()
