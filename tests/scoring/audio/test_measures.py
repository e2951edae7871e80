import pytest
from pydantic import ValidationError

from scoring.audio.measures import Measures
from scoring.call import speech_spans
from scoring.formats.builder import build_call
from scoring.scorecard import Voice
from scoring.speech.backchannels import is_backchannel
from tests.support.timings import agent, caller, timed


def voice(*turns, **fields):
    return Measures(timed(*turns, **fields)).summary(dead_air_s=5)


def overlaps(*turns):
    return [(one.kind, one.seconds, one.stop_s) for one in Measures(timed(*turns)).overlaps]


def test_a_calm_call_is_measured_in_full():
    turns = agent(0, 4), caller(5, 7), agent(7.8, 9.8, 10.2, 13.8), caller(15, 17), agent(23, 25)

    assert Measures(timed(*turns)).responses_ms == {3: 800, 5: 6000}
    assert voice(*turns) == Voice(
        response_p50_ms=3400,
        response_p95_ms=5740,
        overlaps=0,
        dead_air_s=6,
        talk_ratio=0.74,
        longest_monologue_s=6,
        words_per_minute=120,
    )


def test_what_was_not_timed_is_not_measured():
    assert voice(agent(), caller(), agent()) == Voice()
    assert voice(agent(0, 4), caller(), agent(9, 10)) == Voice()
    assert voice(caller(), agent(latency_ms=900, latency_is_lower_bound=True)) == Voice()
    assert voice(caller(), agent(latency_ms=900)) == Voice(
        response_p50_ms=900, response_p95_ms=900, dead_air_s=0
    )
    assert voice(caller(0, 2), agent(3, 5), one_channel=True).overlaps is None


def test_a_platforms_response_time_outranks_the_timings_but_a_lower_bound_does_not():
    assert voice(caller(0, 2), agent(3, 5, latency_ms=700)).response_p50_ms == 700
    bounded = agent(3, 5, latency_ms=700, latency_is_lower_bound=True)
    assert voice(caller(0, 2), bounded).response_p50_ms == 1000


def test_an_overlap_belongs_to_whoever_came_in():
    assert overlaps(caller(0, 5), agent(3, 9)) == [("talk_over", 2, 6)]
    assert overlaps(agent(0, 3.6), caller(3, 6)) == [("interruption", 0.6, 0.6)]
    assert overlaps(caller(0, 2, 2.8, 5), agent(2.5, 4)) == [("talk_over", 1.2, 1.5)]
    assert overlaps(agent(0, 2), caller(2.1, 4), agent(2.4, 9)) == [("interruption", 1.6, 6.9)]
    assert overlaps(agent(0, 3, 3.4, 8), caller(2, 5)) == [("interruption", 3, 6)]
    assert overlaps(agent(0, 3), caller(2.8, 3.2), agent(3.5, 9)) == [("interruption", 0.2, 0.2)]


def test_mm_hm_is_neither_an_interruption_nor_a_question_to_answer():
    heard = voice(agent(0, 8), caller(3, 3.8, text="Mm-hm."), agent(8.4, 12))

    assert (heard.overlaps, heard.stop_ms, heard.response_p50_ms) == (0, None, None)
    assert voice(caller(0, 8), agent(3, 3.8, text="I see.")).overlaps == 0


def test_backchannels_are_known_in_many_languages():
    said = (
        "Mm-hmm.|uh huh|Yeah, yeah.|OK|[laughs]|Ajá, sí|D'accord.|Genau|tá bom|Угу|हाँ जी|はい。|네"
    )
    assert [text for text in said.split("|") if not is_backchannel(text)] == []
    said = "No.|Wait|uh-uh|Yes, but|Okay, stop|Emma|Hello?|Espere|Non|[keypad] 1|[card removed]|42"
    assert [text for text in said.split("|") if is_backchannel(text)] == []


@pytest.mark.parametrize(
    ("turns", "seconds"),
    [
        ([caller(0, 2), agent(3, 4, 12, 14)], 8),
        ([caller(0, 2), agent(3, 4, text="Let me look."), agent(11, 14)], 7),
        ([caller(0, 2), agent(3, 4), caller(5, 6), caller(15, 16, text="Hello?")], 9),
        ([caller(0, 2), agent(3, 4, text="Which day?"), agent(14, 16)], 0),
        ([caller(0, 2), agent(3, 4, text="Which day?"), caller(15, 16)], 0),
        ([caller(0, 2), agent(3, 4), caller(5, 6, text="Let me find it."), caller(19, 22)], 0),
    ],
)
def test_dead_air_is_only_the_silence_that_the_agent_owed(turns, seconds):
    assert voice(*turns, tool_calls=[{"name": "look", "after_turn": 2}]).dead_air_s == seconds


def test_words_are_kept_as_spans_of_speech():
    words = [(0.73, 1), (0.4, 0.7), (2, 2.5), (3, 3), (-1, 0.2)]

    assert speech_spans(words) == ((0.4, 1), (2, 2.5))
    assert speech_spans([]) is None
    with pytest.raises(ValidationError, match="cannot end before it starts"):
        timed(agent(4, 3))


def test_timings_change_neither_a_logs_id_nor_the_export_of_a_call_without_them():
    plain = build_call({"turns": [agent()]})
    heard = {"turns": [agent(0, 2)], "one_channel": True, "latency_parts_ms": {"model": 400}}

    assert build_call(heard).id == plain.id
    assert plain.to_json().keys() == {"id", "turns"}
    assert plain.to_json()["turns"][0].keys() == {"speaker", "text"}
