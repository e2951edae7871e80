"""Speech alone: texts, captions and diarised transcripts."""

import pytest

from tests.support.exports import ASK, CLAIM, HELLO, SAID, export, read, said

SPEECH = [(number % 2, text, 4 * number) for number, (_, text) in enumerate(SAID)]


def text(pattern, names=("AI", "User"), between="\n"):
    return between.join(
        pattern.format(who=names[side], text=words, at=at, end=at + 3, n=at // 4 + 1)
        for side, words, at in SPEECH
    )


def words(per_second=1):
    return [
        {
            "speaker": side,
            "start": (at + n / 4) * per_second,
            "end": (at + n / 4 + 0.2) * per_second,
        }
        | {"word": word.lower(), "punctuated_word": word}
        for side, spoken, at in SPEECH
        for n, word in enumerate(spoken.split())
    ]


def deepgram(**results):
    return {"metadata": {"request_id": "d-1", "duration": 16}, "results": results}


UTTERANCES = [
    {"speaker": "AB"[side], "text": spoken, "start": at * 1000, "end": (at + 3) * 1000}
    for side, spoken, at in SPEECH
]
SRT = "{n}\n00:00:{at:02},000 --> 00:00:{end:02},000\n{who}: {text}\n"
VTT = "00:{at:02}.000 --> 00:{end:02}.000 align:start\n<v {who}>{text}</v>\n"


@pytest.mark.parametrize(
    "content",
    [
        text("{who}: {text}", between="\r\n\r\n").encode("utf-16"),
        text("{who}: {text}", between=" "),
        "Transcript\nDate: 14 July 2026\n\n" + text("**{who}:** {text}", ("Agent", "Customer")),
        text("[00:{at:02}] {who}: {text}", ("Mia", "Caller")),
        text("{who} (0:{at:02}): {text}", ("Agent (Mia)", "Patient")),
        text("{n}. {who}: {text}", ("agent", "caller")),
        text("<p><b>{who}:</b> {text}</p>"),
        'id,duration,transcript\n7.0,9,"{}"\nTotal,9,'.format(text("{who}: {text}")),
        text("[{who}] {text}", ("bot", "human")),
        {"call": {"notes": text("{who}: {text}")}},
        {"id": 1, "transcript": text("{who}: {text}", between="\\n")},
        {"id": 1, "transcript": text("{who}: {text}").splitlines()},
        {"call_id": "r", "call_status": "ended", "transcript": text("{who}: {text}")},
        {"conversation_id": "e", "agent_id": "a", "transcript": text("{who}: {text}")},
        {"id": "v", "orgId": "o", "endedReason": "x", "transcript": text("{who}: {text}")},
        export("bland-call.json") | {"transcripts": None},
        'id;Date;Call transcript\n7;14.07.2026 16:00;"{}"'.format(text("{who}: {text}")),
        "WEBVTT\n\nNOTE made up\n\n" + text(VTT, ("Agent", "Caller")),
        text(SRT, ("Agent", "Caller")).replace("\n", "\r\n"),
    ],
    ids=lambda content: repr(content)[:30],
)
def test_a_labelled_transcript_is_read_wherever_it_stands(content):
    (call,) = read(content)
    assert (said(call), call.tool_calls, call.unread) == (SAID, None, ())
    assert "guessed_agent" not in call.metadata


@pytest.mark.parametrize(
    ("content", "agent", "caller"),
    [
        (text("[0:{at:02}] {who}: {text}", ("Mia", "Talia")), "Mia", "talia"),
        (text("{who}  0:{at:02}\n{text}\n", ("Speaker 1", "Speaker 2")), "Speaker 1", "2"),
        (text(SRT, ("Speaker 2", "Speaker 1")), "Speaker 2", "1"),
        ("WEBVTT\n\n" + text(VTT, ("Mia Orr", "Tal")), "Mia Orr", "Tal"),
        (deepgram(channels=[{"alternatives": [{"words": words()}]}]), "Speaker 0", "1"),
        (
            deepgram(
                channels=[
                    {"alternatives": [{"words": [w for w in words() if w["speaker"] == side]}]}
                    for side in (1, 0)
                ]
            ),
            "Channel 1",
            "0",
        ),
        ({"id": "a-1", "audio_duration": 16, "utterances": UTTERANCES}, "Speaker A", "b"),
        (UTTERANCES, "Speaker A", "Speaker B"),
    ],
    ids=lambda content: repr(content)[:20],
)
def test_an_unnamed_agent_is_guessed_and_marked_unless_told(content, agent, caller):
    (guessed,), (told,) = read(content), read(content, agent_speaker=caller)
    assert (said(guessed), guessed.metadata["guessed_agent"]) == (SAID, agent)
    assert [turn.at_s for turn in guessed.turns] == [0, 4, 8, 12]
    assert [turn.speaker for turn in told.turns] == ["caller", "agent"] * 2
    assert (told.id, "guessed_agent" in told.metadata) == (guessed.id, False)
    assert agent in read(content, agent_speaker="Nobody")[0].cause


def test_the_guess_goes_by_the_words_before_who_spoke_first():
    (call,) = read(f"Speaker 1: Hello?\nSpeaker 2: {HELLO}\nSpeaker 1: {ASK}")
    assert call.metadata["guessed_agent"] == "Speaker 2"


def test_a_line_goes_on_with_the_turn_above_unless_it_is_someone_elses():
    (call,) = read(
        f"AI: We open:\nMonday: nine\nUser: {ASK}\nTool: cancel_job\nSupervisor: {CLAIM}"
    )
    assert said(call) == [("agent", "We open:\nMonday: nine"), ("caller", ASK)]
    assert {unread.side for unread in call.unread} == {"tools", "unknown"}


def test_a_pasted_file_can_hold_several_calls():
    found = read("\n".join(f"Call ID: {name}\n{text('{who}: {text}')}\n---" for name in "ab"))
    assert [(call.id, said(call)) for call in found] == [("a", SAID), ("b", SAID)]


@pytest.mark.parametrize(
    "content",
    [
        "1\n00:00:00,000 --> 00:00:02,000\nHello there.\n",
        {"id": "t", "transcript": "Hello there. Hi."},
        deepgram(channels=[{"alternatives": [{"transcript": "Hello there."}]}]),
        {"id": "a", "audio_duration": 2, "utterances": None, "text": "Hello there."},
        deepgram(channels=[{"alternatives": [{"words": [{"word": "hello", "start": 0}]}]}]),
    ],
)
def test_speech_with_no_speakers_is_refused(content):
    assert "does not say who spoke" in read(content)[0].cause
