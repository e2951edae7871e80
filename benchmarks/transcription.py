"""How well and how quickly recordings become calls, on synthesised telephone calls.

    pip install piper-tts
    python -m benchmarks.transcription [--calls 12] [--channels 1 2] [--model small]
    python -m benchmarks.transcription --hours 2      # peak memory on one long file

Seeds 0 to 2 were used in development.
"""

import argparse
import os
import re
import resource
import time
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations, islice, pairwise, product
from statistics import median, quantiles
from tempfile import TemporaryFile

import av
import numpy as np
from text_to_num import alpha2digit

from benchmarks.spoken_calls import Line, SpokenCall, spoken_calls
from scoring.audio.measures import Measures
from scoring.audio.transcription import DEFAULT_MODEL, transcribe
from scoring.audio.whisper import MODELS
from scoring.call import OVERLAP_S, Call, Turn
from tests.support.sounds import RATE


def words(text: str) -> list[str]:
    """Without case or punctuation, and with a number the same in words and in digits."""
    plain = alpha2digit(text.lower().replace("’", "'"), "en", threshold=0)
    plain = re.sub(r"\b([ap])\.? ?m\b\.?", r" \1m", re.sub(r"\$(\d+)", r"\1 dollars", plain))
    return re.findall(r"\d|[a-z']+", re.sub(r"(?<=\d)(st|nd|rd|th)\b|:00", "", plain))


def edit_distance(said: Sequence[str], heard: Sequence[str]) -> int:
    row = list(range(len(heard) + 1))
    for number, word in enumerate(said, 1):
        above, row = row, [number]
        for place, other in enumerate(heard):
            row.append(min(above[place + 1] + 1, row[-1] + 1, above[place] + (word != other)))
    return row[-1]


def shared_s(one: Line, other: Line | Turn) -> float:
    pairs = product(one.speech, other.speech)
    return sum(max(min(a[1], b[1]) - max(a[0], b[0]), 0) for a, b in pairs)


def turn_of(line: Line, call: Call) -> int | None:
    """The turn from that moment which has most of the line's words, whoever it is given to."""

    def likeness(number: int) -> tuple[int, float]:
        turn = call.turns[number - 1]
        blocks = SequenceMatcher(None, words(line.text), words(turn.text)).get_matching_blocks()
        return sum(block.size for block in blocks), shared_s(line, turn)

    near = [number for number, turn in call.numbered_turns() if shared_s(line, turn)]
    return max(near, key=likeness, default=None)


def compare(spoken: SpokenCall, call: Call, counts: Counter[str], errors_ms: list[float]) -> None:
    lines, measures = spoken.lines, Measures(call)
    numbers = {line: turn_of(line, call) for line in lines}
    for line, number in numbers.items():
        counts["turns"] += 1
        counts["right"] += bool(number) and call.turns[number - 1].speaker == line.speaker
    for turn in call.turns:
        own = [line for line in lines if line.speaker == turn.speaker or call.one_channel]
        counts["invented"] += not any(shared_s(line, turn) for line in own)
    for sides in [("agent", "caller")] if call.one_channel else [("agent",), ("caller",)]:
        said, heard = (
            words(" ".join(one.text for one in turns if one.speaker in sides))
            for turns in (lines, call.turns)
        )
        counts.update(words=len(said), wrong=edit_distance(said, heard))
    for before, line in pairwise(lines):
        delay_s = line.start - max(one.end for one in lines if one.start < line.start)
        if (before.speaker, line.speaker) == ("caller", "agent") and delay_s > 0:
            counts["delays"] += 1
            if (heard_ms := measures.responses_ms.get(numbers[line])) is not None:
                errors_ms.append(abs(heard_ms - 1000 * delay_s))
    found = [(one.start_s, one.end_s) for one in measures.overlaps if one.counts]
    counts["found"] += len(found)
    for one, later in combinations(lines, 2):
        start, end = later.start, min(one.end, later.end)
        is_found = any(start < to and since < end for since, to in found)
        if shared_s(one, later) >= OVERLAP_S:
            counts.update(overlaps=1, hits=is_found)
        if end - start >= OVERLAP_S:
            counts.update(crossings=1, crossings_found=is_found)


def accuracy(calls: Sequence[SpokenCall], channels: int) -> None:
    counts, errors_ms = Counter[str](), list[float]()
    recordings = [spoken.recording(channels) for spoken in calls]
    wall, cpu = time.perf_counter(), time.process_time()
    heard = [transcribe(recording, "call.wav") for recording in recordings]
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    for spoken, call in zip(calls, heard, strict=True):
        compare(spoken, call, counts, errors_ms)

    def share(part: str, whole: str) -> str:
        return f"{counts[part] / max(counts[whole], 1):.1%} ({counts[part]} of {counts[whole]})"

    audio = sum(call.duration_s for call in heard)
    print(f"{channels} channel(s), {len(calls)} calls, {audio:.0f} s")
    print(f"  right speaker    {share('right', 'turns')}; {counts['invented']} turns invented")
    print(f"  word errors      {share('wrong', 'words')}")
    print(
        f"  response delay   off by {median(errors_ms):.0f} ms at the median and "
        f"{quantiles(errors_ms, n=10)[-1]:.0f} at p90; {len(errors_ms)} of {counts['delays']} found"
    )
    if channels == 2:
        print(f"  overlaps         precision {share('hits', 'found')}")
        print(f"                   recall {share('hits', 'overlaps')}")
        print(
            f"                   counting pauses as speech {share('crossings_found', 'crossings')}"
        )
    print(f"  times real time  {audio / wall:.1f} by the clock, {audio / cpu:.1f} by CPU time")


def memory(calls: Sequence[SpokenCall], hours: float, every_s: int) -> None:
    """One of the calls begins every `every_s`, with a quiet line between them."""
    with TemporaryFile() as file:
        with av.open(file, "w", format="wav") as output:
            stream = output.add_stream("pcm_mulaw", rate=RATE, layout="stereo")
            for number in range(round(hours * 3600 / every_s)):
                call = calls[number % len(calls)].channels[:, : every_s * RATE]
                planes = np.pad(call, ((0, 0), (0, every_s * RATE - call.shape[1])))
                frame = av.AudioFrame.from_ndarray(planes.astype("f4", "C"), "fltp", "stereo")
                frame.sample_rate = RATE
                output.mux(stream.encode(frame))
        call = transcribe(file, "long.wav")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{call.duration_s / 3600:.1f} hours, {len(call.turns)} turns: {peak:.0f} MiB at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=12)
    parser.add_argument("--channels", type=int, nargs="+", default=[2, 1], choices=(1, 2))
    parser.add_argument("--model", default=DEFAULT_MODEL, choices=MODELS)
    parser.add_argument("--seed", type=int, default=3)
    parser.add_argument("--hours", type=float)
    parser.add_argument(
        "--every", type=int, default=40, help="seconds between the long file's calls"
    )
    options = parser.parse_args()
    os.environ["CALLQA_TRANSCRIPTION_MODEL"] = options.model
    calls = list(islice(spoken_calls(options.seed), options.calls))
    MODELS[options.model].load()
    if options.hours:
        memory(calls, options.hours, options.every)
    else:
        for channels in options.channels:
            accuracy(calls, channels)


if __name__ == "__main__":
    main()
