"""What the commands that read calls from files, with no database, have in common."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from tqdm import tqdm

from qa.management.base import BAD_USAGE, CallqaCommand, UsageError
from qa.management.progress import advance_share, advance_to, file_progress_bar, transcription_bar
from scoring.audio.batches import holds_recordings, read_recordings
from scoring.call import Call
from scoring.errors import printable
from scoring.figures import counted
from scoring.formats import BadRecord, read_calls
from scoring.formats.sheets import decode_text
from scoring.formats.speakers import GUESSED


def add_agent_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent-speaker",
        metavar="LABEL",
        default="",
        help="the agent, where speakers are only numbered or named (default: a guess)",
    )
    parser.add_argument(
        "--agent-channel",
        type=int,
        choices=(1, 2),
        help="the agent's channel in recordings that have two (default: 1, the left)",
    )


class CallFilesCommand(CallqaCommand):
    uses_database = False
    bad_records = 0
    bar: "tqdm[NoReturn] | None" = None

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files",
            metavar="FILE",
            nargs="+",
            help="or a folder of recordings; - reads standard input",
        )
        parser.add_argument(
            "--instructions",
            metavar="FILE",
            type=Path,
            help="the agent's system prompt, for calls that carry none",
        )
        add_agent_options(parser)

    def instructions(self, options: dict[str, Any]) -> str:
        if not (path := options["instructions"]):
            return ""
        try:
            text = decode_text(Path(path).read_bytes()).replace("\r\n", "\n").strip()
        except OSError as error:
            raise UsageError(f"{path}: cannot be read: {error.strerror}") from error
        if not text or "\0" in text:
            raise UsageError(f"{path} holds no text. Give the agent's prompt as a plain text file.")
        return text

    def read(self, names: list[str], options: dict[str, Any]) -> Iterator[Call]:
        for path in map(Path, names):
            for record in self._records(path, options):
                if isinstance(record, BadRecord):
                    self.bad_records += 1
                    self.note(str(record))
                else:
                    self.note_doubts(record)
                    yield record

    def _records(self, path: Path, options: dict[str, Any]) -> Iterator[Call | BadRecord]:
        if holds_recordings(path, path.name):
            from scoring.audio.transcription import transcribe

            read = partial(transcribe, agent_channel=options["agent_channel"] or 1)
            with transcription_bar(path) as self.bar:
                yield from read_recordings(path, str(path), read, partial(advance_share, self.bar))
        else:
            with file_progress_bar(path) as self.bar:
                yield from read_calls(
                    sys.stdin.buffer if str(path) == "-" else path,
                    progress=partial(advance_to, self.bar),
                    agent_speaker=options["agent_speaker"],
                )

    def note_doubts(self, call: Call) -> None:
        if guess := call.metadata.get(GUESSED):
            remedy = "A recording with two channels is surer"
            remedy = remedy if call.one_channel else "If not, use --agent-speaker"
            doubt = f"guessed that {guess} is the agent. {remedy}"
            self.note(printable(f"{call.id}: {doubt}."))
        if call.unread:
            parts = "; ".join(f"{item.what} ({item.count})" for item in call.unread)
            self.note(printable(f"{call.id}: could not read {parts}."))

    def note(self, message: str) -> None:
        self.clear_bar()
        self.progress(message)

    def clear_bar(self) -> None:
        if self.bar is not None and self.bar.format_dict["elapsed"] >= 1:
            self.bar.clear()

    def exit_if_any_was_bad(self) -> None:
        if self.bad_records:
            self.progress(f"{counted(self.bad_records, 'record')} could not be read.")
            sys.exit(BAD_USAGE)
