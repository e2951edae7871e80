"""How well search by meaning finds calls, and how well their requests fall into topics.

    python -m benchmarks.meaning SGD/calls.jsonl

The calls are Schema-Guided Dialogues in the call format, each with its service in its metadata.
The questions are constructed. A call answers one if its service is of that kind.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

from scoring.call import Call
from scoring.figures import text_table
from scoring.judges.local.heads import Vectors
from scoring.judges.local.model import SENTENCE_MODEL
from scoring.meaning.model import encode
from scoring.meaning.passages import NEAR, Passage, best_match, pack, passages, subject_of
from scoring.meaning.topics import Topics, request_among

QUESTIONS = {
    "callers who wanted a dentist": "Services_2",
    "callers who wanted a haircut": "Services_1",
    "people looking for a doctor": "Services_3",
    "somewhere to eat": "Restaurants",
    "callers who wanted to rent a car": "RentalCars",
    "needs a room for the night": "Hotels",
    "sending money to someone": "Banks",
    "travelling by coach": "Buses",
    "tickets for a concert or game": "Events",
    "wants to view an apartment": "Homes",
    "quiere alquilar un coche": "RentalCars",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("calls", type=Path)
    parser.add_argument("--start", type=int, default=1, help="every fourth call, from this one")
    options = parser.parse_args()
    lines = options.calls.read_text().splitlines()[options.start :: 4]
    calls = [Call.model_validate_json(line) for line in lines]
    rows = [
        [name, *_search(calls, encoder)]
        for name, encoder in (("8", SENTENCE_MODEL.load().encode), ("12", encode))
    ]
    headings = ["Layers", "R-precision", "Precision", "Recall", "CPU ms a call"]
    print(f"{len(calls)} calls\n{text_table(headings, rows)}")
    _topics(calls)


def _said(call: Call, speaker: str) -> list[Passage]:
    return passages((n, turn.text) for n, turn in call.numbered_turns() if turn.speaker == speaker)


def _search(calls: list[Call], encoder: Callable[[Sequence[str]], Vectors]) -> list[str]:
    start, packed = time.process_time(), {}
    for call in calls:
        for side in ("caller", "agent"):
            said = _said(call, side)
            packed[call.id, side] = pack(said, encoder([passage.text for passage in said]))
    cost_ms = (time.process_time() - start) / len(calls) * 1000
    at_r, counts = [], Counter[str]()
    for question, service in QUESTIONS.items():
        speaker, subject = subject_of(question)
        sought, sides = encoder([subject])[0], [speaker] if speaker else ["caller", "agent"]
        scores = {
            call.id: match.likeness
            for call in calls
            if (match := best_match(b"".join(packed[call.id, side] for side in sides), sought))
        }
        right = {call.id for call in calls if str(call.metadata["service"]).startswith(service)}
        first = sorted(scores, key=scores.__getitem__)[-len(right) :]
        at_r.append(len(right.intersection(first)) / len(right))
        listed = {name for name, score in scores.items() if score >= NEAR}
        counts.update(listed=len(listed), right=len(right), both=len(listed & right))
    shares = mean(at_r), counts["both"] / counts["listed"], counts["both"] / counts["right"]
    return [*(f"{share:.2f}" for share in shares), f"{cost_ms:.0f}"]


def _topics(calls: list[Call]) -> None:
    topics, kinds = Topics(), defaultdict[int, Counter[str]](Counter)
    for number, call in enumerate(calls):
        said = _said(call, "caller")
        if (at := request_among(said)) is not None:
            service = str(call.metadata["service"])
            kind = service if service.startswith("Services") else service.partition("_")[0]
            kinds[topics.place(encode([said[at].text])[0], new=number)[0]][kind] += 1
    shared = [topic for topic in kinds.values() if topic.total() > 1]
    print(
        f"{len(shared)} topics hold {sum(topic.total() for topic in shared)} calls, of which "
        f"{sum(max(topic.values()) for topic in shared)} are of their topic's commonest service."
    )


if __name__ == "__main__":
    main()
