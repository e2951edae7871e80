"""The caller having to repeat, to correct, or to complain."""

from collections.abc import Iterator

from scoring.judges.local.dialogue import Dialogue
from scoring.judges.local.similarity import Gist
from scoring.speech.cues import Cues
from scoring.speech.words import word_set
from scoring.transcript import Sentence, any_says
from scoring.verdict import Event

FEWEST_WORDS_REPEATED = 3

_REPEATS = Cues(
    [
        "i (have) already/just told/gave/given you",
        "i (have) already/just said/answered/provided/mentioned",
        "i told/gave you ... already/twice/before",
        "for the second/third/fourth/last time",
        "how many times do/must/have i",
        "you already/just asked",
        "i keep telling/saying",
    ]
)
_AS_I_SAID = Cues(["like/as i said/mentioned/told", "^ i said/told"])
_INVITES_REPEAT = Cues(["confirm/repeat/spell/verify/sure", "is that right/correct"])
_CORRECTS = Cues(
    [
        "no/nope i said",
        "not what i said/asked/told",
        "that/this is (the) wrong/incorrect",
        "that is not right/correct/my",
        "you have/got/heard it/that/me/my/the ... wrong",
        "you misheard/misunderstood",
        "i did not say",
    ]
)
_OBJECTS = Cues(["^ no/nope/it/that", "^ i said", "^ sorry it/that/no"])
_VERBS = word_set("is do does did can will am are was would have no rather")
_OWN_SLIP = Cues(["my mistake/bad/fault", "i meant/misspoke", "i gave you the wrong", "actually"])


def caller_friction(dialogue: Dialogue) -> Iterator[Event]:
    previous: tuple[Gist, int] | None = None
    for turn, sentences in dialogue.by_turn.items():
        if not sentences or sentences[0].speaker != "caller":
            continue
        gist, prompt = Gist(sentences), dialogue.prompt_of(turn)
        # Before the caller's first words the agent has had no chance to get anything wrong.
        if previous and prompt:
            # "I already told you" is its own finding, below.
            complaints = [said for said in sentences if not _REPEATS.heard_in(said)]
            if annoyed := _annoyed_with_agent(complaints, dialogue):
                yield annoyed.event("frustration", "The caller said that they were frustrated.")
            if said := _correction(sentences, prompt):
                reason = "The caller had to correct the agent."
                yield said.event("caller_corrects", reason, [prompt[0].turn])
            elif said := _protest(sentences, prompt):
                reason = "The caller said that they had already given this."
                yield said.event("caller_repeats", reason, [prompt[0].turn])
            elif (
                len(gist.words) >= FEWEST_WORDS_REPEATED
                and previous[1] < prompt[0].turn
                and not sentences[0].agrees
                and gist.matches(previous[0])
                and not any_says(prompt, _INVITES_REPEAT)
            ):
                reason = "The caller had to say the same thing again."
                yield sentences[0].event("caller_repeats", reason, [previous[1]])
        previous = (gist, turn)


def _annoyed_with_agent(sentences: list[Sentence], dialogue: Dialogue) -> Sentence | None:
    for sentence in dialogue.meaning(sentences, "frustration"):
        elsewhere = dialogue.chance(sentence, "frustration_lookalike")
        if dialogue.chance(sentence, "frustration") > 2 * elsewhere:
            return sentence
    return None


def _protest(sentences: list[Sentence], prompt: list[Sentence]) -> Sentence | None:
    if said := any_says(sentences, _REPEATS):
        return said
    # "As I said" is mere emphasis, unless the agent has just asked for it.
    said = any_says(sentences[:1], _AS_I_SAID)
    return said if said and prompt[-1].asks and not any_says(prompt, _INVITES_REPEAT) else None


def _correction(sentences: list[Sentence], prompt: list[Sentence]) -> Sentence | None:
    if said := any_says(sentences, _CORRECTS):
        return None if any_says(sentences, _OWN_SLIP) and "said" not in said.words else said
    if not _OBJECTS.heard_in(sentences[0]) or any_says(sentences, _OWN_SLIP):
        return None
    # "No, fifteen, not fifty", where the agent had just said fifty.
    heard = Gist(prompt).words
    for said in sentences[:2]:
        for before, word, after in zip(said.words, said.words[1:], said.words[2:], strict=False):
            if word == "not" and after in heard and before not in _VERBS:
                return said
    return None
