"""An uploaded file's first call, as it was read, for a person to look at before the import."""

from dataclasses import dataclass
from itertools import islice

from qa.ingest.models import Upload
from scoring.call import Call
from scoring.formats import BadRecord, read_calls
from scoring.formats.speakers import LABELS
from scoring.privacy.removal import call_without_secrets

RECORDS_TRIED = 20


@dataclass(frozen=True)
class Preview:
    call: Call | None
    problems: list[str]
    """The records before it that could not be read."""

    @property
    def speakers(self) -> list[str]:
        """The labels to choose the agent from, if the file does not say."""
        labels = self.call.metadata.get(LABELS) if self.call else None
        return [str(label) for label in labels] if isinstance(labels, list) else []


def preview_of(upload: Upload, agent_speaker: str = "") -> Preview:
    problems: list[str] = []
    try:
        with upload.file.open("rb") as file:
            records = read_calls(file, upload.name, agent_speaker=agent_speaker)
            for record in islice(records, RECORDS_TRIED):
                if not isinstance(record, BadRecord):
                    return Preview(call_without_secrets(record), problems)
                problems.append(str(record))
    except FileNotFoundError:
        problems.append(f"{upload.name}: the file is missing. Upload it again.")
    return Preview(None, problems)
