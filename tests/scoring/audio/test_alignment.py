from scoring.audio.alignment import align
from tests.support.timings import agent, caller, timed

AGENT = [(0.4, 2), (2.4, 4), (8.7, 15)]
CALLER = [(5.2, 7.9), (16.1, 18)]
HEARD = [((0.4, 2), (2.4, 4)), ((5.2, 7.9),), ((8.7, 15),), ((16.1, 18),)]


def starting_at(*starts):
    return timed(*((caller if n % 2 else agent)() | {"at_s": at} for n, at in enumerate(starts)))


def test_whole_seconds_are_enough_on_either_order_of_channels_or_on_one():
    call = starting_at(0, 5, 8, 16)

    for channels in ([AGENT, CALLER], [CALLER, AGENT], [sorted(AGENT + CALLER)]):
        assert align(call, channels) == HEARD


def test_a_cough_that_was_not_transcribed_is_no_part_of_a_turn():
    assert align(starting_at(0, 5, 8, 16), [AGENT, sorted([*CALLER, (11, 12)])]) == HEARD


def test_with_no_times_two_channels_must_alternate_as_the_turns_do():
    assert align(starting_at(*[None] * 4), [CALLER, AGENT]) == HEARD
    assert align(starting_at(*[None] * 5), [CALLER, AGENT]) is None
    assert align(starting_at(*[None] * 4), [sorted(AGENT + CALLER)]) is None


def test_another_calls_recording_times_nothing():
    assert align(starting_at(0, 11, 20, 31), [AGENT, CALLER]) is None
    assert align(starting_at(0, 5), [[], []]) is None
