"""A run's records, and the five things that a declared tool can do to them."""

import re
from collections.abc import Mapping
from copy import deepcopy
from datetime import datetime, tzinfo
from typing import Any

from pydantic_core import to_jsonable_python

from scoring.phones import country_of_zone, is_phone, same_number
from scoring.regression.crm.errors import CrmError
from scoring.scenarios.patterns import matches
from scoring.scenarios.world.functions import PythonTool
from scoring.scenarios.world.spec import Answer, Tool, WorldSpec
from scoring.scenarios.world.templates import arguments_in, filled
from scoring.storable import storable
from scoring.tools import at

Record = dict[str, Any]

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_NOT_GIVEN = (None, "")


class UnansweredError(CrmError):
    """The scenario does not say what this call does. The agent sees an error, and so is the run."""

    def __init__(self, message: str) -> None:
        super().__init__(message, 404)


class Store:
    """What a tool's function is given: it reads and changes `records` in place."""

    def __init__(self, spec: WorldSpec, now: datetime, zone: tzinfo) -> None:
        self.records: dict[str, list[Record]] = {
            name: deepcopy(list(records)) for name, records in spec.records.items()
        }
        self.now = now.astimezone(zone)
        self._issued: set[str] = set()

    def matching(self, collection: str, fields: Mapping[str, Any]) -> list[Record]:
        """The records with these values, in any case, layout of a phone number or time zone."""
        return [record for record in self.records[collection] if self.fits(fields, record)]

    def fits(self, fields: Mapping[str, Any], item: Record) -> bool:
        return all(self._alike(value, at(item, path)) for path, value in fields.items())

    def run(self, function: PythonTool, arguments: Record) -> Any:
        """A function that fails has changed nothing, however far it got."""
        before = deepcopy(self.records)
        try:
            return storable(to_jsonable_python(function.load()(deepcopy(arguments), self)))
        except (Exception, SystemExit) as error:
            self.records = before
            if isinstance(error, CrmError):
                raise
            crash = f"{function.target} crashed: {type(error).__name__}: {error}"
            raise UnansweredError(crash) from error

    def act(self, tool: Tool, arguments: Record) -> Answer:
        for name, keys in tool.needs.items():
            if (wanted := _chosen(keys, arguments)) and not self.matching(name, wanted):
                raise CrmError(f"Not found in {name}", 404)
        values: Record = {"arguments": arguments, "now": self.now.isoformat()}
        found = [{}] if tool.create else self._choose(tool, arguments)
        if not found and (tool.missing or not tool.list):
            missing = tool.missing or Answer(error=f"Not found in {tool.collection}")
            result = filled(missing.result, values)
            return missing.model_copy(update={"result": result, "refused": True})
        values |= {"record": found[0] if found else None, "records": found, "count": len(found)}
        if tool.writes:
            self._write(tool, found[0] if found else {}, arguments, filled(tool.set, values))
        reply = ("$records" if tool.list else "$record") if tool.reply is None else tool.reply
        return Answer(result=filled(reply, values))

    def choices(self, tool: Tool) -> list[Record]:
        """Each set of arguments that chooses a record, the fullest first."""
        if not tool.by:
            return [{}] if tool.action else []
        found = []
        for names in (tool.by, *([name] for name in tool.by)):
            for record in self.records[tool.collection]:
                chosen = {name: at(record, tool.by[name]) for name in names}
                for name, value in chosen.items():
                    if tool.list and isinstance(value, str) and (when := self._moment(value)):
                        chosen[name] = str(when.date())
                found += [] if None in chosen.values() or chosen in found else [chosen]
        return found

    def _choose(self, tool: Tool, arguments: Record) -> list[Record]:
        wanted = _chosen(tool.by, arguments)
        others = [name for name, value in arguments.items() if value not in _NOT_GIVEN]
        if tool.by and not wanted:
            # Matching everything would hand the scenario's only customer to any argument at all.
            if not tool.list and not others:
                raise CrmError(f"Give {' or '.join(tool.by)}")
            if not tool.list or set(others) - set(tool.arguments):
                raise UnansweredError(f"{tool.name} chooses only by {', '.join(tool.by)}")
        found = [it for it in self.matching(tool.collection, wanted) if matches(tool.where, it)]
        if len(found) > 1 and tool.action in ("change", "remove"):
            raise UnansweredError(f"{len(found)} records of {tool.collection} fit")
        return found

    def _write(self, tool: Tool, record: Record, arguments: Record, stated: Record) -> None:
        records = self.records[tool.collection]
        if tool.remove:
            records.remove(record)
        elif tool.create or tool.change:
            placed = {*tool.by, *arguments_in(tool.set)}
            given = {
                key: it for key, it in arguments.items() if key not in placed and it is not None
            }
            record |= storable(given | stated)
        if tool.create:
            for field, first in tool.new_id.items():
                record[field] = self._new_id(first, {str(it.get(field)) for it in records})
            records.append(record)
        for name, keys in tool.takes.items():
            wanted = _chosen(keys, arguments)
            for taken in self.matching(name, wanted)[:1] if wanted else ():
                self.records[name].remove(taken)

    def _new_id(self, value: int | str, in_use: set[str]) -> int | str:
        while str(value) in in_use or str(value) in self._issued:
            value = value + 1 if isinstance(value, int) else _next(value)
        self._issued.add(str(value))
        return value

    def _alike(self, given: Any, held: Any) -> bool:
        if isinstance(held, list) and not isinstance(given, list | dict):
            return any(self._alike(given, item) for item in held)
        if not (isinstance(given, str) and isinstance(held, str)):
            return matches(given, held)
        if when := self._moment(held):
            return str(when.date()) == given or when == self._moment(given)
        if is_phone(given) and is_phone(held):
            return same_number(given, held, country_of_zone(str(self.now.tzinfo)))
        return given.casefold().split() == held.casefold().split()

    def _moment(self, text: str) -> datetime | None:
        """A time with no offset is on the business's clock."""
        try:
            when = datetime.fromisoformat(text) if _DAY.match(text) else None
            zone = self.now.tzinfo
            return when and (when.astimezone(zone) if when.tzinfo else when.replace(tzinfo=zone))
        except (ValueError, OverflowError):
            return None


def _chosen(keys: Mapping[str, str], arguments: Record) -> Record:
    given = {field: at(arguments, name) for name, field in keys.items()}
    return {field: value for field, value in given.items() if value not in _NOT_GIVEN}


def _next(text: str) -> str:
    """After `A-099` comes `A-100`."""
    stem = text.rstrip("0123456789")
    digits = text[len(stem) :]
    return f"{stem}{int(digits or 0) + 1:0{len(digits)}}"
