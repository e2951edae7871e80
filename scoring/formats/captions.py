"""WebVTT and SRT captions, whose cues name their speakers by voice tags or labels."""

import html
import re
from collections import Counter
from collections.abc import Iterator

from scoring.formats.builder import CallBuilder
from scoring.formats.plain_text import seconds_of
from scoring.formats.speakers import Speech, add_speech, side_of

_CLOCK = r"(\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?)"
_TIMING = re.compile(rf"^[ \t]*{_CLOCK} *--> *{_CLOCK}.*$", re.MULTILINE)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^>]{1,60})>")
_TAG = re.compile(r"</?[a-z\d][^>]{0,80}>|\{\\[^}]{0,20}\}", re.IGNORECASE)
_LABEL = re.compile(
    r"[->\s]*(?:[\[(]([^\])]{1,30})[\])]:?|([^\W\d_][\w .'’-]{0,30}):(?!\d))\s*(.*)"
)
_NOT_CUES = ("WEBVTT", "NOTE", "STYLE", "REGION")


def are_captions(text: str) -> bool:
    return text.lstrip().startswith("WEBVTT") or bool(_TIMING.search(text[:300]))


def transcribe(text: str, agent_speaker: str = "") -> CallBuilder:
    draft = CallBuilder(records_tools=False)
    lines = list(_cue_lines(draft, "\n".join(text.splitlines())))
    labelled = [None if line.label else _LABEL.fullmatch(line.text) for line in lines]
    speakers = _speakers([found[1] or found[2] for found in labelled if found and found[3]])
    speech, label = [], ""
    for line, found in zip(lines, labelled, strict=True):
        # A cue that names nobody goes on with whoever spoke last.
        label, words = line.label or label, line.text
        if found and (name := found[1] or found[2]) in speakers:
            label, words = name, found[3]
        elif found and found[1] and not found[3]:
            continue  # A sound, such as [music].
        speech.append(Speech(label, words, line.start, line.end))
    add_speech(draft, speech, agent_speaker, joins=True)
    return draft


def _cue_lines(draft: CallBuilder, text: str) -> Iterator[Speech]:
    for block in re.split(r"\n[ \t]*\n", text):
        before, *cues = _TIMING.split(block)
        if not cues and before.strip() and not before.lstrip().startswith(_NOT_CUES):
            draft.miss("captions with no readable time", "unknown")
        for place in range(0, len(cues), 3):
            start, end, payload = cues[place : place + 3]
            if place + 3 < len(cues):  # No blank line came before the next cue's number.
                payload = re.sub(r"\n\d+\s*$", "", payload)
            unvoiced, *voices = _VOICE.split(payload)
            for voice, words in [("", unvoiced), *zip(voices[::2], voices[1::2], strict=True)]:
                for line in filter(str.strip, _TAG.sub("", words).splitlines()):
                    said = html.unescape(line).strip()
                    yield Speech(voice.strip(), said, seconds_of(start), seconds_of(end))


def _speakers(labels: list[str]) -> set[str]:
    """A label used once is speech, as "Opening time:" is, if two others are plainly speakers."""
    counts = Counter(labels)
    sure = {
        label
        for label, count in counts.items()
        if count > 1 or side_of(label) or label.lower().startswith("speaker")
    }
    return sure if len(sure) >= 2 else sure | set(list(counts)[:2])
