"""Gold labels into and out of a table."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Count
from pydantic import BaseModel, Field

from calibration.pairs import MAX_ERRORS_SHOWN
from qa.accounts.models import Role, User
from qa.accounts.services import record_event, require_role_if_user
from qa.agents.models import Agent
from qa.agents.services import lock_agent
from qa.agents.wordings import wording_of
from qa.calls.models import Call
from qa.gold.labels import save_labels
from qa.gold.models import Evidence, GoldLabel, GoldLabelQuerySet
from qa.gold.review_labels import follow_reviews
from scoring.call import MAX_NAME_LENGTH
from scoring.errors import InputError
from scoring.figures import counted
from scoring.formats.tables import Row, Source, csv_lines, read_table
from scoring.rubric import Rubric
from scoring.storable import storable

REQUIRED = ("call_id", "criterion", "label")
COLUMNS = (*REQUIRED, "turns", "author", "evidence", "origin", "split", "constructed", "created_at")
HISTORY_COLUMNS = ("ended_at", "retraction")
_ALIASES = {"call": "call_id", "turn": "turns", "reviewer": "author"}

Key = tuple[int, str, str]


class LabelReceipt(BaseModel):
    imported: int
    replaced: int = Field(description="Those imported in place of an earlier label.")
    disputed: int = Field(description="Those imported whose authors disagree.")
    unchanged: int
    kept_out: int = Field(description="Audits and reviews, which are no challenge.")
    unused_columns: tuple[str, ...]

    def __str__(self) -> str:
        parts = {
            "in place of earlier ones": self.replaced,
            "disputed between authors and sent to adjudication": self.disputed,
            "already stored": self.unchanged,
            "kept out of the challenge set as audits or reviews": self.kept_out,
        }
        others = (f"{count:,} {words}" for words, count in parts.items() if count)
        return ", ".join([f"{counted(self.imported, 'label')} imported", *others])


@transaction.atomic
def import_labels(
    *, agent: Agent, source: Source, challenge: bool, user: User | None
) -> LabelReceipt:
    """Any bad row refuses the whole file, since leaving it out could hide a miss.

    A file cannot show that its calls were drawn at random, so its labels never join the audits.
    """
    require_role_if_user(user, Role.ADMIN)
    table = read_table(source, required=REQUIRED, aliases=_ALIASES)
    lock_agent(agent)
    ids = {storable(row.values.get("callid", "")) for row in table}
    found = agent.calls.filter(external_id__in=ids).exclude(kind=Call.Kind.SCENARIO_RUN)
    locked = found.order_by("pk").select_for_update(no_key=True)
    calls = {call.external_id: call for call in locked}
    stored = GoldLabel.objects.filter(call__in=found).order_by("pk")
    standing = {_key(label): label for label in stored.standing()}
    lengths = dict(found.values_list("pk").annotate(Count("turns")))
    reader = _Reader(
        agent, agent.current_rubric().rubric, calls, lengths, standing, challenge, user
    )
    errors = []
    for row in table:
        try:
            reader.read(row)
        except InputError as error:
            errors.append(str(error))
    if errors:
        summary = f"{counted(len(errors), 'row')} refused, so nothing was imported."
        raise InputError("\n".join([*errors[:MAX_ERRORS_SHOWN], summary]))

    new = _new_labels(reader.labels, standing, stored)
    save_labels(agent=agent, labels=list(new.values()))
    for call in {label.call for label in new.values() if label.call.decided_at}:
        follow_reviews(call)
    disputed = {_key(label) for label in stored.standing().filter(label=GoldLabel.Label.DISPUTED)}
    record_event(user=user, action="labels.imported", subject=agent.slug, labels=len(new))
    return LabelReceipt(
        imported=len(new),
        replaced=len(new.keys() & standing.keys() - disputed),
        unchanged=len(reader.labels) - len(new),
        disputed=len(new.keys() & disputed),
        kept_out=reader.kept_out,
        unused_columns=tuple(name for name in table.columns if name not in COLUMNS),
    )


def export_lines(labels: GoldLabelQuerySet, *, as_history: bool = False) -> Iterator[str]:
    """These labels as CSV. A history also says when and why each one ended."""

    def cells(label: GoldLabel) -> Iterator[str]:
        yield from (label.call.external_id, label.criterion, label.label)
        yield from (" ".join(map(str, label.turns)), label.by, label.evidence, label.origin)
        yield from (label.call.gold.split, str(label.constructed).lower())
        yield label.created_at.isoformat(timespec="seconds")
        if as_history and label.ended_at:
            yield from (label.ended_at.isoformat(timespec="seconds"), label.retraction)

    ordered = labels.select_related("call__gold", "author").order_by("call_id", "criterion", "id")
    rows = (list(cells(label)) for label in ordered.iterator(chunk_size=2000))
    return csv_lines(COLUMNS + HISTORY_COLUMNS if as_history else COLUMNS, rows)


@dataclass
class _Reader:
    agent: Agent
    rubric: Rubric
    calls: Mapping[str, Call]
    lengths: Mapping[int, int]
    standing: Collection[Key]
    challenge: bool
    user: User | None
    kept_out: int = 0

    def __post_init__(self) -> None:
        criteria = self.rubric.criteria
        self.wordings = {name: wording_of(self.rubric, name) for name in criteria}
        self.titles = {item.title.casefold(): name for name, item in criteria.items()}
        self.labels: dict[Key, GoldLabel] = {}
        self._said: dict[tuple[Key, str], tuple[str, int]] = {}

    def read(self, row: Row) -> None:
        label = self._label(row)
        key = _key(label)
        said, line = self._said.setdefault((key, label.author_name), (label.label, row.line))
        if said != label.label:
            place = f"{row.table.unit} {line}"
            raise row.error("label", f"contradicts {place}. Keep one row, or name both authors")
        first = self.labels.setdefault(key, label)
        first.turns = sorted({*first.turns, *label.turns})
        if first.label != label.label:
            first.label = GoldLabel.Label.DISPUTED
            first.note = "The authors in the imported file disagree."

    def _label(self, row: Row) -> GoldLabel:
        if (call := self.calls.get(row.text("call_id"))) is None:
            raise row.error(
                "call_id", f"is not a call of the agent {self.agent.slug}. Import the calls first"
            )
        criterion = self.titles.get(row.text("criterion").casefold())
        criterion = criterion or row.choice("criterion", list(self.wordings))
        turns = sorted(set(row.integers("turns")))
        if turns and not 1 <= turns[0] <= turns[-1] <= self.lengths[call.pk]:
            raise row.error("turns", f"is outside this call's turns, 1 to {self.lengths[call.pk]}")
        if row.text("ended_at"):
            raise row.error("ended_at", "shows a label that was retracted or replaced. Remove it")
        return GoldLabel(
            call=call,
            criterion=criterion,
            evidence=self._evidence(row, call, criterion),
            label=row.choice("label", ("pass", "fail")),
            turns=turns,
            wording=self.wordings[criterion],
            origin=GoldLabel.Origin.IMPORT,
            author=self.user,
            author_name=storable(row.text("author"))[:MAX_NAME_LENGTH],
            constructed=bool(row.boolean("constructed")),
        )

    def _evidence(self, row: Row, call: Call, criterion: str) -> str:
        """A row that names its evidence keeps it, and what an audit counts is not counted again."""
        usual = Evidence.CHALLENGE if self.challenge else Evidence.REVIEW
        evidence = row.choice("evidence", Evidence.values) if row.text("evidence") else usual
        is_offered = self.challenge or evidence == Evidence.CHALLENGE
        is_audited = (call.pk, criterion, Evidence.AUDIT) in self.standing
        is_new = (call.pk, criterion, Evidence.CHALLENGE) not in self.standing
        if evidence == Evidence.CHALLENGE and is_audited and is_new:
            evidence = Evidence.AUDIT
        self.kept_out += is_offered and evidence != Evidence.CHALLENGE
        return evidence


def _new_labels(
    read: Mapping[Key, GoldLabel], standing: Mapping[Key, GoldLabel], stored: GoldLabelQuerySet
) -> dict[Key, GoldLabel]:
    """A row that has been disputed or ruled on since it was last imported is not new either."""
    latest = {_key(label): label for label in stored.filter(origin=GoldLabel.Origin.IMPORT)}
    imported = {key: label for key, label in latest.items() if not label.retraction}

    def is_known(label: GoldLabel) -> bool:
        return any(_says_the_same(label, known.get(_key(label))) for known in (standing, imported))

    new: dict[Key, GoldLabel] = {}
    for _, label in sorted(read.items()):
        if label.evidence == Evidence.AUDIT and not is_known(label):
            label.evidence = Evidence.REVIEW
            if _key(label) in read:
                continue
        if not is_known(label):
            new[_key(label)] = label
    return new


def _key(label: GoldLabel) -> Key:
    return label.call_id, label.criterion, label.evidence


def _says_the_same(label: GoldLabel, stored: GoldLabel | None) -> bool:
    fields = ("label", "turns", "wording")
    return stored is not None and all(getattr(label, f) == getattr(stored, f) for f in fields)
