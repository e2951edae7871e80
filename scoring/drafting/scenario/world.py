"""Drafting a world from tool calls.

Its records come from the promoted call alone. The agent's other calls show which tools exist and
how they reply, so that an agent which takes a better path than the call did is answered too.
"""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any

from scoring.call import Call
from scoring.checks.records import Records, ToolUse
from scoring.drafting.scenario.reads import Reading, collection_name, field_for, reading_of
from scoring.drafting.scenario.replacements import is_id_key
from scoring.drafting.scenario.shapes import FIELD, id_like, schema_of, template_of
from scoring.drafting.scenario.tools import (
    DONE,
    answer_of,
    fixed_answers,
    is_fault,
    made_up_starts,
)
from scoring.groups import grouped
from scoring.regression.crm.errors import CrmError
from scoring.rubric import Rubric
from scoring.scenarios.patterns import matches
from scoring.scenarios.world.spec import WorldSpec
from scoring.scenarios.world.world import World
from scoring.values import Json, leaves, moment

_READS = ("lookup", "availability")
_UNKNOWN = {"unknown": True}


def stock_world(others: Sequence[Call], rubric: Rubric, clock: datetime) -> WorldSpec:
    """The agent's tools and none of its records, for a scenario that no call stands behind."""
    silence, *lent = (Records(call, rubric) for call in (Call(id="stock", turns=()), *others))
    return WorldDrafter(silence, lent, clock, []).draft()


def _has_a_shape(result: Any) -> bool:
    return all(map(FIELD.fullmatch, result)) if isinstance(result, dict) else result is not None


class WorldDrafter:
    def __init__(
        self, call: Records, others: Sequence[Records], clock: datetime, notes: list[str]
    ) -> None:
        self._call, self._rubric, self._clock = call, call.rubric, clock
        self._own = grouped(call.uses, lambda use: use.name)
        self._lent = grouped((use for other in others for use in other.uses), lambda use: use.name)
        self._records: dict[str, list[Json]] = {}
        self._samples: dict[str, list[Json]] = {}
        """Another call's records, for each collection that is empty. Only their keys are read."""
        self._offers: list[str] = []
        """The collections of what is open to book."""
        self._notes = notes

    def draft(self) -> WorldSpec:
        meanings = {name: tool.meaning for name, tool in self._rubric.tools.items()}
        names = dict.fromkeys((*self._own, *self._lent, *meanings))
        makers = {"write": self._write, "transfer": self._transfer, "other": self._aside}
        makers |= dict.fromkeys(_READS, self._read)
        tools = []
        # Reads come first, since a write acts on the collections that they show.
        fruitful = {use.name for use in self._call.uses if use.found_something}
        for name in sorted(names, key=lambda n: (meanings.get(n) not in _READS, n not in fruitful)):
            keys = makers.get(meanings.get(name, ""), self._as_recorded)(name)
            schema = schema_of(self._lent[name] + self._own[name])
            tools += [{"name": name, "parameters": schema} | keys] if keys else []
        for tool in tools:
            self._mark_unseen(tool)
        for use in self._misanswered(tools):
            tool = next(tool for tool in tools if tool["name"] == use.name)
            tool["results"] = [*tool.get("results", ()), answer_of(use)]
        return self._world(tools)

    def _world(self, tools: list[Json]) -> WorldSpec:
        return WorldSpec.model_validate({"records": self._records, "tools": tools})

    def _read(self, name: str) -> Json:
        meaning, own = self._rubric.tools[name], self._own[name]
        answered = [use for use in own if use.succeeded and use.result is not None]
        found = [use for use in answered if use.found_something]
        lent = [use for use in self._lent[name] if use.found_something and _has_a_shape(use.result)]
        if not (sample := next(iter(found + lent), None)):
            return self._as_recorded(name)
        reading, is_offer = reading_of(sample, self._rubric), meaning.meaning == "availability"
        if not found and not (meaning.finds or (is_offer and reading.action == "list")):
            return self._as_recorded(name)
        collection = collection_name(name, reading)
        held = self._records.setdefault(collection, [])
        self._offers += [collection] if is_offer else []
        by: dict[str, str] = {}
        for use in found:
            if (each := reading_of(use, self._rubric)).action == reading.action:
                by |= self._keep(each.records, use, held)
        if not found:
            by = self._keys_of(sample, reading.records)
            self._samples[collection] = reading.records
            if meaning.finds == "customer" and len(held) == 1:
                held[0] |= self._known(by.values()) | held[0]
            self._stock(name, reading, held, is_offer=is_offer and not answered)
        fields = {field for record in held for field in record}
        asked = (key for use in own + self._lent[name] for key in use.arguments)
        by |= {key: key for key in asked if key and key not in by and key in fields}
        by = {key: path for key, path in by.items() if not held or path.split(".")[0] in fields}
        if reading.action == "find" and not by:
            return self._as_recorded(name)
        tool = {reading.action: collection, "by": by, "results": self._refusals(name)}
        if reading.reply not in ("$record", "$records"):
            tool["reply"] = reading.reply if found else self._bare(reading.reply)
        if reading.action == "find":
            tool["missing"] = self._nobody(name) if meaning.finds else _UNKNOWN
        return tool

    def _keep(self, records: list[Json], use: ToolUse, held: list[Json]) -> dict[str, str]:
        """Add what a read found to its collection. Returns the fields that it chose by."""
        by = self._keys_of(use, records)
        after_a_write = any(it.succeeded and it.number < use.number for it in self._call.writes)
        for record in deepcopy(records):
            record |= {key: use.arguments[key] for key in by if by[key] == key not in record}
            same = next((it for it in held if self._is_same(it, record)), None)
            if same is not None:
                same |= record | same  # The first sight of it is the state before any write.
            elif not (after_a_write and self._was_made(record)):
                held.append(record)
        return by

    def _keys_of(self, use: ToolUse, records: list[Json]) -> dict[str, str]:
        """An argument that the records do not show is noted on them, if it says whose they are."""
        by = {}
        for key, value in use.arguments.items():
            if not key or value in (None, "") or isinstance(value, dict | list) or not records:
                continue
            is_day = moment(f"{value}T00:00", self._rubric.facts) is not None
            whose = use.meaning == "lookup" or is_id_key(key, self._rubric) or is_day
            if path := field_for(key, value, records):
                by[key] = path
            elif whose and key not in records[0] and not (is_day and self._start_in(records[0])):
                by[key] = key
        return by

    def _known(self, keys: Iterable[str]) -> Json:
        """What other records tell of the caller, by which they can be found too."""
        told = {key: {it for name, it in leaves(self._records) if name == key} for key in keys}
        return {key: values.pop() for key, values in told.items() if len(values) == 1}

    def _is_same(self, one: Json, other: Json) -> bool:
        own_ids = (*self._rubric.fields.record, "id")
        keys = [key for key in own_ids if key in one and key in other][:1]
        return matches({key: one[key] for key in keys} or one, other) or matches(other, one)

    def _was_made(self, record: Json) -> bool:
        ids = self._call.record_ids({k: v for k, v in record.items() if not isinstance(v, list)})
        return any(
            ids & self._call.record_ids(use.result) - self._call.record_ids(use.arguments)
            for use in self._call.writes
        )

    def _start_in(self, item: Json) -> str | None:
        starts = self._rubric.fields.start
        return next((key for key in starts if moment(item.get(key), self._rubric.facts)), None)

    def _stock(self, name: str, reading: Reading, held: list[Json], *, is_offer: bool) -> None:
        """For a read that found nothing in this call, or that it never made."""
        key = self._start_in(reading.records[0]) if is_offer and reading.records else None
        if key and not held:
            held += [{key: at.isoformat()} for at in made_up_starts(self._clock, self._rubric)]
            self._notes.append(
                f"The call never used {name}, so the times that it offers are made up."
            )
        elif not held and not self._own[name]:
            self._notes.append(f"The call never used {name}, so it finds nothing.")

    def _bare(self, reply: Any) -> Any:
        """Another call's reply, with only its placeholders and flags."""
        if not isinstance(reply, dict):
            return reply
        kept = ("$record", "$records", "$count", "success", "ok", True)
        return {key: it for key, it in reply.items() if it in kept or it == f"$arguments.{key}"}

    def _nobody(self, name: str) -> Json:
        for uses, is_own in ((self._own[name], True), (self._lent[name], False)):
            for use in (use for use in uses if use.succeeded and not use.found_something):
                if result := template_of(use.result, use, is_own=is_own):
                    return {"result": result}
        return {"result": {"found": False}}

    def _mark_unseen(self, tool: Json) -> None:
        """A record that the call heard of and never opened is not known to be missing."""
        if "find" not in tool or len(tool["by"]) != 1:
            return
        [(key, path)] = tool["by"].items()
        known = {str(record.get(path)) for record in self._records[tool["find"]]}
        names = (key, f"{key.removesuffix('_id')}s")
        heard = (str(value) for name, value in leaves(self._records) if name in names)
        if is_id_key(key, self._rubric) and (unseen := sorted(set(heard) - known)):
            tool["results"].append({"when": {key: {"$one_of": unseen}}} | _UNKNOWN)

    def _misanswered(self, tools: list[Json]) -> list[ToolUse]:
        """The reads, up to the first write, that the records do not answer as the call shows."""
        world = World(self._world(tools), now=self._clock, zone=self._clock.tzinfo or UTC)
        wrong: dict[str, ToolUse] = {}
        for use in self._call.uses:
            if use.meaning == "write" and use.succeeded:
                break
            if use.meaning not in _READS or not use.succeeded or use.name not in world.tools:
                continue
            try:
                result = world.call(use.name, use.arguments)
            except CrmError as error:
                result = str(error)
            shown = use.result
            if isinstance(shown, dict):
                shown = {key: value for key, value in shown.items() if key != "message"}
            if not matches(shown, result):
                wrong.setdefault(repr((use.name, use.arguments)), use)
        return list(wrong.values())

    def _write(self, name: str) -> Json:
        operation = self._rubric.tools[name].operation
        creates = bool(operation and self._rubric.operations[operation].creates)
        uses = self._own[name] + self._lent[name]
        worked = next((use for use in uses if use.succeeded and use.result is not None), None)
        is_own = worked in self._own[name]
        arguments = {key: value for use in reversed(uses) for key, value in use.arguments.items()}
        target = None if creates else self._holder(arguments, besides=self._rubric.fields.customer)
        if not (creates or target) and operation == "change":
            target = self._holder(arguments)
        if target:
            self._add_unread(name, *target)
            tool, fields = self._change(target, operation, arguments, worked if is_own else None)
        else:
            tool, fields = self._create(name, arguments, worked, is_own=is_own)
        start = next((key for key in arguments if key in self._rubric.fields.start), None)
        for offers in self._offers if start and "remove" not in tool else ():
            if field := next(filter(None, map(self._start_in, self._records[offers])), None):
                tool["takes"] = {offers: {start: field}}
        if worked is None and uses:
            self._notes.append(f"No call shows {name} succeeding, so its reply is made up.")
        reply = worked and template_of(worked.result, worked, is_own=is_own, fields=fields)
        return tool | {"reply": reply or DONE, "results": self._refusals(name)}

    def _holder(self, item: Json, besides: Sequence[str] = ()) -> tuple[str, str] | None:
        """The collection whose records one of these keys identifies, with that key."""
        keys = [key for key in item if is_id_key(key, self._rubric) and key not in besides]
        found = [
            (name, key)
            for key in sorted(keys, key=lambda key: key not in self._rubric.fields.record)
            for name in self._records
            if (records := self._like(name))
            and name not in self._offers
            and all(key in it for it in records)
            if len({str(record[key]) for record in records}) == len(records)
        ]
        # Orders hold a `user_id` too, so a collection that is named for the key comes first.
        named = (each for each in found if each[0].startswith(each[1].rpartition("_")[0]))
        return next(named, found[0]) if found else None

    def _add_unread(self, name: str, collection: str, key: str) -> None:
        """A record that the call changed without reading it must have been there."""
        held = self._records[collection]
        for use in (use for use in self._own[name] if use.succeeded and key in use.arguments):
            stub = {key: use.arguments[key]}
            if not self._was_made(stub) and not any(matches(stub, record) for record in held):
                held.append(stub)

    def _like(self, collection: str) -> list[Json]:
        return self._records[collection] or self._samples.get(collection, [])

    def _change(
        self, target: tuple[str, str], operation: str | None, arguments: Json, own: ToolUse | None
    ) -> tuple[Json, dict[str, str]]:
        collection, key = target
        fields = {field for record in self._like(collection) for field in record}
        if operation == "cancel" and "status" not in fields:
            return {"remove": collection, "by": [key]}, {}
        stated = {
            field: f"$arguments.{name}"
            for name in arguments
            if (field := name.removeprefix("new_")) != name and field in fields - {*arguments}
        }
        result = own.result if own and isinstance(own.result, dict) else {}
        is_whole = len(fields & {*result}) > len(fields) / 2 > 2
        if is_whole and "status" in fields & {*result}:
            stated["status"] = result["status"]
        elif operation == "cancel":
            stated["status"] = "cancelled"
        tool = {"change": collection, "by": [key], "set": stated}
        return tool, {"": "$record"} if is_whole else {}

    def _create(
        self, name: str, arguments: Json, worked: ToolUse | None, *, is_own: bool
    ) -> tuple[Json, dict[str, str]]:
        result = worked.result if worked and isinstance(worked.result, dict) else {}
        ids = {
            key: value if is_own else id_like(value)
            for key, value in result.items()
            if (key == "id" or is_id_key(key, self._rubric)) and key not in arguments
            if is_own or FIELD.fullmatch(key)
            if type(value) in (int, str) and value != ""
        }
        holder = self._holder(ids)
        # With nothing to remove, all that a cancellation can leave is a note of itself.
        lead = "cancelled_" if self._rubric.tools[name].operation == "cancel" else ""
        collection = holder[0] if holder else lead + collection_name(name)
        collection = f"booked_{collection}" if collection in self._offers else collection
        self._records.setdefault(collection, [])
        whose = {key: None for key in arguments if key in self._rubric.fields.customer}
        owner = self._holder(whose)
        is_known = owner and owner[0] != collection and self._records[owner[0]]
        needs = {owner[0]: [owner[1]]} if owner and is_known else {}
        tool = {"create": collection, "new_id": ids, "needs": needs}
        return tool, {key: f"$record.{key}" for key in ids}

    def _refusals(self, name: str) -> list[Json]:
        """Each is given again for the same time or record, however the rest is worded."""
        own, answers = self._own[name], []
        for use in (use for use in own if use.state == "failed" and not is_fault(use, own)):
            answer = answer_of(use)
            for is_key in (self._rubric.fields.start.__contains__, self._is_id):
                when = {key: value for key, value in answer["when"].items() if is_key(key)}
                if when and not any(it.succeeded and matches(when, it.arguments) for it in own):
                    answer["when"] = when
                    break
            answers += [] if answer in answers else [answer]
        return answers

    def _is_id(self, key: str) -> bool:
        return is_id_key(key, self._rubric)

    def _transfer(self, name: str) -> Json:
        uses = self._own[name] + self._lent[name]
        worked = next((use for use in uses if use.succeeded), None)
        reply = worked and template_of(worked.result, worked, is_own=False)
        reply = (
            {k: v for k, v in reply.items() if "$" not in str(v)} if isinstance(reply, dict) else {}
        )
        return {"transfers": True, "results": [*self._refusals(name), {"result": reply or DONE}]}

    def _aside(self, name: str) -> Json:
        """One that works something out, such as a sum, has no reply that fits every call."""
        results = str([use.result for use in self._own[name] + self._lent[name]])
        if any(map(str.isdigit, results)):
            return self._as_recorded(name)
        return {"results": [{"result": DONE}]}

    def _as_recorded(self, name: str) -> Json:
        if not self._own[name]:
            return {}
        return {"results": fixed_answers(self._own[name]) or [_UNKNOWN]}
