import pytest

from scoring.vendors.client import VendorError
from scoring.vendors.elevenlabs import ElevenLabs
from scoring.vendors.elevenlabs_prompt import replace_prompt
from scoring.vendors.prompts import PromptChangedError
from tests.support.published_prompt import AGENT_ID, PublishedPrompt
from tests.support.vendor_server import Reply


@pytest.fixture
def hosted(elevenlabs):
    return PublishedPrompt(elevenlabs, "Old.")


def replace(server):
    with ElevenLabs(server.api_key, server.url) as client:
        return replace_prompt(client, AGENT_ID, old="Old.\n", new="New.", description="Why")


def test_only_the_prompt_is_changed_and_it_is_read_back(elevenlabs, hosted):
    hosted.procedures = {"book": "v1"}
    assert replace(elevenlabs).version_id == "agtvrsn_2"
    assert [request.method for request in elevenlabs.requests] == ["GET", "PATCH", "GET"]
    assert elevenlabs.requests[1].json == {
        "conversation_config": {"agent": {"prompt": {"prompt": "New."}}},
        "procedures": {"book": {"procedure_id": "book", "version_id": "v1"}},
        "version_description": "Why",
    }


def test_an_unpublished_edit_of_a_procedure_does_not_go_live(elevenlabs, hosted):
    hosted.procedures, hosted.drafts = {"book": "v1"}, {"book": "v2", "refund": "v1"}
    replace(elevenlabs)
    assert (hosted.prompts[-1], hosted.procedures) == ("New.", {"book": "v1"})


@pytest.mark.parametrize("state", ["procedures", "drafts"])
def test_nothing_is_written_beside_a_procedure_with_no_published_version(elevenlabs, hosted, state):
    setattr(hosted, state, {"refund": None})
    with pytest.raises(VendorError, match="no published version of the procedure Refund"):
        replace(elevenlabs)
    assert hosted.prompts == ["Old."]


def test_repeating_it_writes_nothing(elevenlabs, hosted):
    assert replace(elevenlabs) == replace(elevenlabs)
    assert hosted.prompts == ["Old.", "New."]


def test_a_prompt_that_someone_changed_is_left_alone(elevenlabs, hosted):
    hosted.prompts.append("Theirs.")
    with pytest.raises(PromptChangedError):
        replace(elevenlabs)
    assert hosted.prompts[-1] == "Theirs."


@pytest.mark.parametrize(
    ("method", "reply", "words", "retryable"),
    [
        ("PATCH", Reply({}), "gave another back", True),
        ("PATCH", Reply({"detail": "Too long"}, 422), "Too long", False),
        ("PATCH", Reply({}, 500), "HTTP 500", True),
        ("GET", Reply({}, 401), "refused the key", False),
        ("GET", Reply({"conversation_config": {"agent": None}}), "not as its API", False),
    ],
)
def test_a_failure_is_never_taken_for_success(elevenlabs, hosted, method, reply, words, retryable):
    elevenlabs.route(method, "/agents/{id}", lambda request, **_: reply)
    with pytest.raises(VendorError, match=words) as caught:
        replace(elevenlabs)
    assert caught.value.retryable is retryable
