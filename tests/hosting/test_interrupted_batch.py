import signal
import threading

import pytest

from tests.support.messages_server import says, verdict
from tests.support.processes import ROOT, wait_for

CALL = ROOT / "tests/fixtures/vendors/elevenlabs_transfer.json"


@pytest.fixture
def unending(messages_server, installation):
    messages_server.batches_end = False
    messages_server.respond = lambda request: says(verdict())
    installation.environment |= messages_server.environment
    return messages_server


def test_ctrl_c_cancels_the_batch(unending, installation):
    command = installation.start("score_calls", CALL, "--batch").wait_until_it_says("0 of 1")
    command.send_signal(signal.SIGINT)
    assert command.wait(30) == 128 + signal.SIGINT
    assert unending.cancelled == ["msgbatch_1"]
    assert "msgbatch_1 is cancelled" in command.output


def test_a_batch_that_is_still_being_sent_is_cancelled_too(unending, installation):
    stopped = threading.Event()
    unending.respond = lambda request: stopped.wait(60) and says(verdict())
    command = installation.start("score_calls", CALL, "--batch")
    wait_for(lambda: unending.requests)
    command.terminate()
    stopped.set()
    assert command.wait(30) == 128 + signal.SIGTERM
    assert unending.cancelled == ["msgbatch_1"]
