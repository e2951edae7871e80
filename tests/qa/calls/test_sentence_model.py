import pytest

from qa.calls.scoring import rescore_calls_that_waited
from scoring.judges.local.model import SENTENCE_MODEL
from scoring.pretrained_model import ModelUnavailableError
from tests.support.calls import booking, false_booking, store
from tests.support.jobs import run_later


def test_calls_scored_without_the_model_are_scored_again_when_it_arrives(db, monkeypatch, tmp_path):
    in_time = store(booking("in time"))
    assert not rescore_calls_that_waited.jobs().exists()
    with monkeypatch.context() as patch:
        patch.setenv("CALLQA_SENTENCE_MODEL", str(tmp_path))
        early = store(false_booking("early"))
    assert (early.caps, early.scorecard.gaps["false_confirmation"]) == ([], "no_model")

    run_later()

    early.refresh_from_db()
    assert "false_confirmation" in early.caps
    assert in_time.scorecards.count() == 1
    assert not rescore_calls_that_waited.jobs().exists()


def test_folder_without_the_model_is_named_with_what_it_lacks(monkeypatch, tmp_path):
    monkeypatch.setenv("CALLQA_SENTENCE_MODEL", str(tmp_path))

    with pytest.raises(ModelUnavailableError, match=r"lacks config\.json, model\.safetensors"):
        SENTENCE_MODEL.fetch()
