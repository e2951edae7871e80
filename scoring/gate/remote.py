"""The runner's side of a gate run that a callqa server keeps and decides."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from scoring.errors import InputError
from scoring.gate.plan import Plan, Slot
from scoring.gate.protocol import (
    AgentDescription,
    Briefing,
    GateRequest,
    PostedRuns,
    Progress,
)
from scoring.gate.report import Report
from scoring.gate.rounds import Runner
from scoring.judges import make_judge
from scoring.rubric import parse_rubric
from scoring.scenarios.agents.files import with_text
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.run import Run
from scoring.vendors.client import VendorClient


class Server(VendorClient):
    name = "The callqa server"

    def __init__(self, url: str, token: str) -> None:
        super().__init__(f"{url.rstrip('/')}/api/v1", {"Authorization": f"Token {token}"}, 120)


class RemoteKeeper:
    def __init__(self, server: Server, agent: str, request: GateRequest) -> None:
        self._server = server
        self.briefing = server.fetch(
            Briefing,
            "POST",
            "/gate-runs/",
            params={"agent": agent},
            json=request.model_dump(mode="json"),
        )
        self._path = f"/gate-runs/{self.briefing.id}"
        self.report: Report | None = None

    def runner(self, files: Mapping[str, AgentFile]) -> Runner:
        """With the server's suite, rubric and judge, and this machine's agents."""
        plan, rubric = Plan.model_validate(self.briefing.plan), parse_rubric(self.briefing.rubric)
        judge = None
        if settings := self.briefing.judge:
            judge = make_judge(
                settings.kind,
                model=settings.model,
                examples=settings.examples,
                lessons=settings.lessons,
                mask=settings.mask,
            )
        if rubric.version != plan.rubric or (judge and judge.version(rubric)) != plan.judge:
            raise InputError("The server has another version of callqa. Install the same one here.")
        agents: dict[str, AgentFile] = {
            side: files.get(side) or stand_in(files["candidate"], wanted, side)
            for side, wanted in self.briefing.agents.items()
        }
        return Runner(plan, agents, rubric, judge, self.briefing.spending_limit_usd)

    def wanted(self) -> Sequence[Slot]:
        return self._evaluate("")

    def keep(self, runs: Sequence[Run]) -> None:
        body = PostedRuns(runs=tuple(runs)).model_dump(mode="json")
        self._server.request("POST", f"{self._path}/runs/", json=body)

    def stop(self, problem: str) -> None:
        self._evaluate(problem[:2_000])

    def promote(self) -> int:
        return int(self._server.request("POST", f"{self._path}/promote/")["number"])

    def _evaluate(self, problem: str) -> list[Slot]:
        path, body = f"{self._path}/evaluate/", {"problem": problem}
        progress = self._server.fetch(Progress, "POST", path, json=body)
        self.report = progress.report
        return progress.wanted


def stand_in(candidate: AgentFile, wanted: AgentDescription, side: str) -> AgentFile:
    """Where only prompt or rules differ, the candidate's file with the older text is that one."""
    file = with_text(candidate, prompt=wanted.prompt, rules=wanted.rules)
    if file.identity != wanted.identity:
        raise InputError(
            f"The {side}, {wanted.name} (revision {wanted.revision or 'not stated'}), differs from "
            f"the candidate in code or settings. Check it out and give its file as --{side} FILE."
        )
    return replace(file, name=wanted.name)
