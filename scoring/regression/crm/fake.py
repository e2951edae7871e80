"""The fake CRM: the world of a home-services company, and of any scenario that declares none."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from scoring.domains.home_services import servicetitan
from scoring.domains.home_services.operations import OPERATIONS, TRANSFER, signatures_with
from scoring.domains.home_services.records import Records
from scoring.domains.home_services.seed import CrmSeed
from scoring.domains.home_services.specimens import specimens_of
from scoring.errors import explain
from scoring.regression.crm.errors import CrmError
from scoring.scenarios.world.spec import Answer, Fault, Signature, Tool, WorldSpec
from scoring.scenarios.world.world import HttpRequest, Specimen, World


class FakeCrm(World):
    """`tools` are canned: each takes the place of any operation with its name."""

    def __init__(
        self,
        seed: CrmSeed,
        *,
        now: datetime,
        zone: tzinfo = UTC,
        tools: Sequence[Tool] = (),
        faults: Sequence[Fault] = (),
    ) -> None:
        super().__init__(WorldSpec(tools=tuple(tools)), now=now, zone=zone, faults=faults)
        self.records = Records(seed, now, zone)

    @cached_property
    def signatures(self) -> Mapping[str, Signature]:
        return signatures_with(self.tools.values())

    def transfers(self, name: str) -> bool:
        return name == TRANSFER or super().transfers(name)

    def has_no_handler(self, name: str) -> bool:
        return name in self.tools or super().has_no_handler(name)

    def serve(self, request: HttpRequest) -> Any:
        return servicetitan.answer(self, request)

    def specimens(self, name: str, fresh: Callable[[], World]) -> Iterator[Specimen]:
        if name in self.tools or name not in OPERATIONS:
            return super().specimens(name, fresh)
        return specimens_of(name, self.records, fresh)

    def _perform(self, operation: str, arguments: dict[str, Any]) -> Answer:
        if operation in self.tools or operation not in OPERATIONS:
            return super()._perform(operation, arguments)
        try:
            given = {key: value for key, value in arguments.items() if value is not None}
            parsed = OPERATIONS[operation].model_validate(given)
        except ValidationError as error:
            raise CrmError(explain(error)) from error
        return Answer(result=getattr(self.records, operation)(parsed))

    def _no_result(self, message: str) -> CrmError:
        """A canned tool's list is all that it holds, so any other call is answered: not found."""
        return CrmError(message, 404)
