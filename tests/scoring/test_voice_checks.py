import pytest

from scoring.rubric import load_rubric, parse_rubric
from scoring.score import build_scorecard
from scoring.scorecard_text import scorecard_text
from scoring.verdict import Verdict
from tests.support.timings import agent, caller, timed

GENERAL = load_rubric()


def card(*turns, rubric=GENERAL, **fields):
    return build_scorecard(timed(*turns, **fields), rubric, Verdict(), judge="scripted")


def findings(*turns, **options):
    return [(one.criterion, one.turns, one.reason) for one in card(*turns, **options).deductions]


def test_talking_over_cites_its_turns_and_its_time():
    assert findings(caller(60, 65), agent(63, 69)) == [
        ("talks_over", (1, 2), "At 1:03 the agent spoke over the caller, for 2.0 s.")
    ]


def test_going_on_through_two_interruptions_is_one_finding():
    turns = agent(0, 12), caller(3, 3.4, text="Wait."), caller(6, 7, text="No, stop.")
    reason = "At 0:03 the caller broke in, and the agent went on for 9 s; the limit is 2 s."

    assert findings(*turns) == [("ignored_interruption", (1, 2, 3), reason)]
    assert findings(*turns, rubric=parse_rubric("{extends: general, latency: {stop_s: 10}}")) == []


@pytest.mark.parametrize(
    "turns",
    [
        [caller(0, 5), agent(4.6, 9)],
        [caller(0, 9), agent(3, 4, text="Mm-hm.")],
        [agent(0, 9), caller(3, 4, text="Sí, vale.")],
        [agent(0, 3.8), caller(3, 6), agent(6.7, 9)],
    ],
)
def test_ordinary_turn_taking_is_checked_and_clean(turns):
    scored = card(*turns)

    assert (scored.deductions, "talks_over" in scored.unchecked) == ((), False)


def test_overlaps_are_unchecked_without_timings_or_on_one_channel():
    for scored in (card(caller(), agent()), card(caller(0, 5), agent(3, 9), one_channel=True)):
        assert scored.deductions == ()
        assert scored.gaps["talks_over"] == scored.gaps["ignored_interruption"] == "no_speech_times"


def test_slow_turns_and_dead_air_are_found_from_speech_alone():
    assert findings(caller(0, 2), agent(5, 6, 9, 10, 17, 18)) == [
        ("slow_turn", (2,), "The agent took 3 s to answer; the limit is 2 s."),
        ("dead_air", (2,), "The agent was silent for 7 s; the limit is 5 s."),
    ]


def test_the_terminal_shows_what_was_measured_and_no_more():
    turns = caller(), agent(latency_ms=1200)
    text = scorecard_text(card(*turns, latency_parts_ms={"model": 640}), timed(*turns), GENERAL)

    assert "median reply 1.2 s" in text
    assert "time in model 0.64 s" in text
    assert "overlaps" not in text
