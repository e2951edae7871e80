"""When each turn was heard, and the platform's split of its latency, from each source."""

import json

import pytest

from scoring.formats import read_call
from tests.support import exports

SAID = ("Hello, how can I help you?", "Please cancel my visit.")
WORDS = [{"start": 1, "end": 1.4}, {"start": 1.45, "end": 2}, {"start": 2.5, "end": 3}]
PAUSED = ((1, 2), (2.5, 3))
EPOCH = 1_784_000_000


def speech(call):
    return [turn.speech for turn in call.turns]


def test_retell_gives_words_and_the_median_of_each_stage():
    entries = [
        {"role": "agent", "content": SAID[0], "words": WORDS},
        {"role": "user", "content": SAID[1], "words": [{"start": 5, "end": 4}]},
    ]
    latency = {"llm": {"values": [400, 900, 500]}, "tts": {"p50": 180.0}, "asr": None, "e2e": {}}
    call = read_call(exports.retell(entries, latency=latency))

    assert speech(call) == [PAUSED, None]
    assert (call.latency_parts_ms, call.one_channel) == ({"model": 500, "speech": 180}, False)
    assert read_call(call.to_json()) == call


def test_vapi_gives_messages_and_leaves_out_a_stage_that_it_did_not_time():
    times = {"time": EPOCH * 1000, "endTime": EPOCH * 1000 + 2500, "secondsFromStart": 0.5}
    stages = {"modelLatency": 0, "voiceLatency": 410, "transcriberLatency": 150}
    artifact = {
        "messages": [{"role": "bot", "message": SAID[0], **times}],
        "performanceMetrics": {"turnLatencies": [stages]},
    }
    call = read_call({"id": "v", "endedReason": "customer-ended-call", "artifact": artifact})

    assert speech(call) == [((0.5, 3),)]
    assert call.latency_parts_ms == {"recognition": 150, "speech": 410}


def test_elevenlabs_gives_stages_and_no_speech_times():
    metrics = {"convai_tts_service_ttfb": {"elapsed_time": 0.2}}
    entry = {"role": "agent", "message": SAID[0], "conversation_turn_metrics": metrics}
    call = read_call({"conversation_id": "e", "transcript": [entry | {"time_in_call_secs": 1}]})

    assert (speech(call), call.latency_parts_ms) == ([None], {"speech": 200})


def test_livekit_gives_both():
    metrics = {"started_speaking_at": EPOCH + 1, "stopped_speaking_at": EPOCH + 3}
    item = {"type": "message", "role": "assistant", "content": [SAID[0]], "created_at": EPOCH}
    call = read_call({"items": [item | {"metrics": metrics | {"llm_node_ttft": 0.7}}]})

    assert (speech(call), call.latency_parts_ms) == ([((1, 3),)], {"model": 700})


@pytest.mark.parametrize(
    ("key", "start", "one_channel"),
    [("speaker", 4, True), ("speaker", 2, False), ("channel", 4, False)],
)
def test_a_recognisers_transcript_shows_overlaps_if_it_has_channels_or_one(key, start, one_channel):
    utterances = [
        {key: 0, "transcript": SAID[0], "start": 1, "end": 3, "words": WORDS},
        {key: 1, "transcript": SAID[1], "start": start, "end": 6},
    ]
    call = read_call({"results": {"utterances": utterances}})

    assert (speech(call), call.one_channel) == ([PAUSED, ((start, 6),)], one_channel)


def test_a_caption_that_holds_both_speakers_times_neither():
    [call] = exports.read(
        "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Agent>Hello.\n\n"
        "00:04.000 --> 00:08.000\n<v Caller>Hi.\n<v Agent>Go on.\n"
    )

    assert (speech(call), call.one_channel) == ([((1, 3),), None, None], True)


def test_our_own_format_takes_words_or_an_end():
    turns = [
        {"speaker": "agent", "text": SAID[0], "words": WORDS},
        {"speaker": "caller", "text": SAID[1], "at_s": 4, "end_s": 6},
        {"speaker": "agent", "text": "Done.", "speech": "another program's key"},
    ]
    [call] = exports.read(json.dumps({"id": "n", "turns": turns}))

    assert speech(call) == [PAUSED, ((4, 6),), None]
