"""The voice measures as people read them."""

from typing import NamedTuple

from scoring.scorecard import LATENCY_PARTS, Voice


class Figure(NamedTuple):
    title: str
    form: str
    divisor: int = 1

    def spell(self, value: float) -> str:
        return self.form.format(round(value / self.divisor, 2))


RESPONSES = {
    "response_p50_ms": Figure("Median reply", "{:.1f} s", 1000),
    "response_p95_ms": Figure("95% of replies within", "{:.1f} s", 1000),
}
TALK = {
    "dead_air_s": Figure("Dead air", "{:.1f} s"),
    "overlaps": Figure("Overlaps", "{:g}"),
    "stop_ms": Figure("Time to stop when interrupted", "{:.1f} s", 1000),
    "longest_monologue_s": Figure("Longest monologue", "{:.1f} s"),
    "words_per_minute": Figure("Words a minute", "{:.0f}"),
    "talk_ratio": Figure("Agent's share of the talk", "{:.0%}"),
}
PARTS = {part: Figure(f"Time in {part}", "{:.2f} s", 1000) for part in LATENCY_PARTS}
FIGURES = RESPONSES | TALK | PARTS


def measured(voice: Voice) -> dict[str, float]:
    """By their names in `FIGURES`, and in that order."""
    values = dict(voice) | (voice.latency_parts_ms or {})
    return {name: values[name] for name in FIGURES if values.get(name) is not None}


def in_words(voice: Voice) -> list[tuple[str, str]]:
    return [(FIGURES[name].title, FIGURES[name].spell(n)) for name, n in measured(voice).items()]
