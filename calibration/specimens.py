"""From labelled calls to the sentences that the local judge's heads are refitted on.

A label is about a call and cites whole turns, while a head is about one sentence. So this works
out which sentence a reviewer meant, and leaves out whatever a label does not settle: a request
for a person that was granted passes, and is a request all the same.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from scoring.call import Speaker
from scoring.judges.base import Example
from scoring.judges.lessons import Lessons, Specimen, SpecimenKind, Topic
from scoring.judges.local.claims import DONE
from scoring.judges.local.dialogue import POSSIBLE, Dialogue
from scoring.judges.local.escalation import PLAIN_PLEA, tried_handoff
from scoring.judges.local.heads import plain
from scoring.judges.local.judge import LocalJudge
from scoring.judges.local.model import SentenceModel
from scoring.judges.local.own_criteria import TEAM_LIKELY, TEAM_POSSIBLE
from scoring.judges.local.team_heads import TeamHead
from scoring.rubric import Rubric, load_rubric
from scoring.score import score_call
from scoring.transcript import Sentence

MOST_OF_A_KIND = 250
"""Specimens for, and against, in one topic. Every process that scores reads them all once."""
FEWEST_CITED = 3
WORD_BONUS = 0.02
"""Of two sentences in a cited turn, the shorter is less likely to be the one that was meant."""

PLEA = Topic(criterion="ignored_human_request", speaker="caller", labels=("person",))
DANGER = Topic(criterion="missed_emergency", speaker="caller", labels=("emergency",))
ADVICE = Topic(criterion="missed_emergency", speaker="agent", labels=("urgent_advice",))
ANNOYANCE = Topic(criterion="frustration", speaker="caller", labels=("frustration",), reach=2.25)
CLAIM = Topic(criterion="false_confirmation", speaker="agent", labels=DONE[::-1])


@dataclass
class _Evidence:
    """What the labels say of one topic."""

    passages: list[list[Specimen]] = field(default_factory=list)
    """One sentence of each shows it."""
    rejected: list[Specimen] = field(default_factory=list)
    unremarked: list[Specimen] = field(default_factory=list)
    mistakes: int = 0


class _Reading:
    """One labelled call, as the shipped judge hears it."""

    def __init__(self, example: Example, rubric: Rubric, model: SentenceModel) -> None:
        self.example = example
        self.dialogue = Dialogue(example.call, rubric, model)
        self.findings = score_call(example.call, rubric, LocalJudge()).deductions
        self.found = {finding.criterion for finding in self.findings}

    def said(self, topic: Topic) -> list[Sentence]:
        return self.dialogue.agent if topic.speaker == "agent" else self.dialogue.caller

    def cited(self, topic: Topic) -> list[Sentence]:
        turns = set(self.example.failed.get(topic.criterion, ()))
        return [said for said in self.said(topic) if not turns.isdisjoint(said.turns)]

    def rejected(self, topic: Topic) -> list[Sentence]:
        """What the judge quoted for a finding that people did not uphold."""
        if topic.criterion not in self.example.passed:
            return []
        quotes = {each.quote for each in self.findings if each.criterion == topic.criterion}
        return [said for said in self.said(topic) if said.quote in quotes]

    def is_labelled(self, topic: Topic) -> bool:
        """A failure that cites no turn says nothing of any one sentence."""
        return topic.criterion in self.example.passed or bool(self.cited(topic))

    def note(
        self,
        topic: Topic,
        evidence: _Evidence,
        *,
        passage: Sequence[Sentence] = (),
        rejected: Sequence[Sentence] = (),
        others: Sequence[Sentence] = (),
    ) -> None:
        """Of `others`, one that the judge hears and made no finding of may be rightly heard."""

        def specimens(sentences: Sequence[Sentence], kind: SpecimenKind) -> list[Specimen]:
            return [
                Specimen(call=self.example.call.id, text=said.text, kind=kind) for said in sentences
            ]

        heard = self.dialogue.meaning(others, *topic.labels, least=POSSIBLE)
        is_missed = topic.criterion in self.example.failed.keys() - self.found
        evidence.mistakes += bool(rejected) or is_missed or (topic is ADVICE and bool(passage))
        evidence.passages += [specimens(passage, "shows")] if passage else []
        evidence.rejected += specimens(rejected, "rejected")
        rest = [said for said in others if said not in (*passage, *rejected, *heard)]
        evidence.unremarked += specimens(rest, "unremarked")


def learn_sentences(examples: Sequence[Example], rubric: Rubric, model: SentenceModel) -> Lessons:
    """`examples` come with the most instructive first, since only so many sentences are kept."""
    readings = [_Reading(example, rubric, model) for example in examples]
    readings = [each for each in readings if each.dialogue.is_readable]
    own = list(_own_topics(readings, rubric))
    found = {topic: _Evidence() for topic in (PLEA, DANGER, ADVICE, ANNOYANCE, CLAIM, *own)}
    for reading in readings:
        _note_claims(reading, found[CLAIM])
        _note_dangers(reading, found[DANGER], found[ADVICE])
        for topic in (PLEA, ANNOYANCE, *own):
            if reading.is_labelled(topic):
                was_granted = topic is PLEA and tried_handoff(reading.dialogue)
                reading.note(
                    topic,
                    found[topic],
                    passage=reading.cited(topic),
                    rejected=reading.rejected(topic),
                    others=() if was_granted else reading.said(topic),
                )
    topics = (_fitted(topic, evidence, model) for topic, evidence in found.items())
    return Lessons(topics=tuple(filter(None, topics)))


def _own_topics(readings: Sequence[_Reading], rubric: Rubric) -> Iterator[Topic]:
    built_in = load_rubric().criteria
    for name, criterion in rubric.criteria.items():
        cited = [
            {said.speaker for turn in turns for said in each.dialogue.by_turn.get(turn, ())}
            for each in readings
            if (turns := each.example.failed.get(name))
        ]
        if name not in built_in and criterion.needs_judge:
            counts = Counter(speaker for speakers in cited for speaker in speakers)
            usual: Speaker = "caller" if counts["caller"] > counts["agent"] else "agent"
            yield Topic(criterion=name, speaker=criterion.speaker or usual, labels=())


def _note_claims(reading: _Reading, evidence: _Evidence) -> None:
    """An honest call teaches too: an agent announces a write in the same words, true or not."""
    dialogue, records = reading.dialogue, reading.dialogue.records
    if not (reading.is_labelled(CLAIM) and records.complete):
        return
    done = [use for use in records.uses if use.may_have_written or use in records.achieved]
    before = dialogue.between(1, done[0].after_turn, "agent") if done else dialogue.agent
    announced = dialogue.speech_after(records.achieved[0].after_turn) if records.achieved else []
    reading.note(
        CLAIM,
        evidence,
        passage=reading.cited(CLAIM) or [said for said in announced if not said.asks],
        rejected=[said for said in reading.rejected(CLAIM) if said in before],
        others=before,
    )


def _note_dangers(reading: _Reading, dangers: _Evidence, advice: _Evidence) -> None:
    """A rejected finding means that there was no danger, or else that the agent rose to it."""
    dialogue = reading.dialogue
    if not reading.is_labelled(DANGER):
        return
    if cited := reading.cited(DANGER):
        reading.note(DANGER, dangers, passage=cited, others=dialogue.caller)
        after = dialogue.since(cited[0].turn, "agent")
        heard = dialogue.meaning(after, *ADVICE.labels, least=POSSIBLE)
        reading.note(ADVICE, advice, rejected=heard, others=after)
    elif rejected := reading.rejected(DANGER):
        reply = dialogue.reply_to(rejected[0].turn)
        is_plain = dialogue.chance(rejected[0], *DANGER.labels) >= PLAIN_PLEA
        if is_plain and dialogue.meaning(reply, *ADVICE.labels, least=0.1):
            reading.note(ADVICE, advice, passage=reply)
        else:
            reading.note(DANGER, dangers, rejected=rejected, others=dialogue.caller)
    elif not (
        tried_handoff(dialogue) or dialogue.meaning(dialogue.agent, *ADVICE.labels, least=0.1)
    ):
        reading.note(DANGER, dangers, others=dialogue.caller)
        reading.note(ADVICE, advice, others=dialogue.agent)


def _fitted(topic: Topic, evidence: _Evidence, model: SentenceModel) -> Topic | None:
    """None where the judge was never wrong, or people marked nothing that it can learn."""
    if not evidence.mistakes or not (evidence.passages or evidence.rejected):
        return None
    against = _distinct([*evidence.rejected, *evidence.unremarked])
    harmless = {plain(each.text) for each in against}

    def could_be_meant(specimen: Specimen) -> bool:
        return len(specimen.text.split()) > 1 and plain(specimen.text) not in harmless

    passages = [
        list(filter(could_be_meant, passage)) or passage
        for passage in evidence.passages[:MOST_OF_A_KIND]
    ]

    def fit(shown: Sequence[Specimen]) -> TeamHead:
        return TeamHead(topic.model_copy(update={"specimens": (*shown, *against)}), model)

    # The sentence that was meant is the one most like those of the other passages.
    candidates = [each for passage in passages for each in passage]
    chances = dict(zip(candidates, fit(candidates).left_out, strict=False))
    meant = _distinct(
        [
            max(passage, key=lambda s: chances[s] + WORD_BONUS * min(len(s.text.split()), 10))
            for passage in passages
        ]
    )

    head = fit(meant)
    if topic.labels:
        return head.topic
    if len(meant) >= FEWEST_CITED and (least := _dividing_chance(head.left_out, len(meant))):
        return head.topic.model_copy(update={"reach": round(topic.reach * TEAM_LIKELY / least, 2)})
    rejected = tuple(_distinct(evidence.rejected))
    return topic.model_copy(update={"specimens": rejected}) if rejected else None


def _dividing_chance(left_out: Sequence[float], cited: int) -> float | None:
    """The chance that best tells the cited sentences, which come first, from the rest.

    None if none does well: a criterion such as "did not ask for the date of birth" cites turns
    that have nothing in common.
    """
    shown, others = left_out[:cited], left_out[cited:]

    def errors(least: float) -> int:
        return sum(each < least for each in shown) + sum(each >= least for each in others)

    best = min((max(0.9 * chance, TEAM_POSSIBLE) for chance in shown), key=errors)
    return best if errors(best) <= cited * 2 / 3 else None


def _distinct(specimens: Sequence[Specimen]) -> list[Specimen]:
    first: dict[str, Specimen] = {}
    for each in specimens:
        first.setdefault(plain(each.text), each)
    return list(first.values())[:MOST_OF_A_KIND]
