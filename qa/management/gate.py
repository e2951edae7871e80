"""`release_gate` on agents of our own: against this machine's database, or against a server."""

import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from typing import Any

from tqdm import tqdm

from qa.addresses import site_address
from qa.management.base import UsageError
from scoring.figures import counted
from scoring.gate import Thresholds
from scoring.gate.plan import Slot
from scoring.gate.report import Report
from scoring.gate.rounds import Keeper, Runner
from scoring.llm import Connections
from scoring.scenarios.agents.files import load_agent
from scoring.scenarios.agents.spec import AgentFile
from scoring.scenarios.run import Run

Promote = Callable[[], int]
"""Makes the candidate the baseline, and gives the release's number."""


@dataclass
class Gating:
    options: dict[str, Any]
    thresholds: Thresholds
    say: Callable[[str], None]

    def __post_init__(self) -> None:
        pinned = self.options["pinned"] or ""
        self.pinned_release = int(pinned) if pinned.isdecimal() and len(pinned) < 10 else None
        sides = ["candidate", "baseline", *(["pinned"] if self.pinned_release is None else [])]
        saved: Connections = {}
        if not self.options["server"]:
            from qa.agents.connections import scenario_connections
            from qa.agents.services import get_agent

            saved = scenario_connections(get_agent(self.options["agent"]))
        self.files: dict[str, AgentFile] = {
            side: load_agent(self.options[side], saved) for side in sides if self.options[side]
        }

    def here(self) -> tuple[Report, Promote]:
        from qa.agents.services import get_agent
        from qa.releases import results
        from qa.releases.baselines import release_candidate
        from qa.releases.candidates import propose
        from qa.releases.gate_runs import open_gate_run, released
        from qa.releases.runner import runner_for
        from qa.scenarios.under_test import register

        options, agent = self.options, get_agent(self.options["agent"])
        stored = {side: register(agent=agent, file=file) for side, file in self.files.items()}
        if self.pinned_release is not None:
            stored["pinned"] = released(agent, self.pinned_release)
        candidate = propose(
            under_test=stored["candidate"],
            hypothesis=options["hypothesis"],
            targets=options["target"],
            user=None,
        )
        gate_run = open_gate_run(
            candidate=candidate,
            baseline=stored.get("baseline"),
            pinned=stored.get("pinned"),
            rule=options["rule"],
            thresholds=self.thresholds,
            variations=options["variations"],
            records_only=options["records_only"],
            user=None,
        )
        standing = results.current_standing(gate_run)
        keeper = results.Keeper(gate_run)
        self._run(runner_for(gate_run, self.files), keeper, standing.obstacle if standing else "")
        report = self._finish(gate_run.report, site_address(), gate_run.pk)
        return report, lambda: release_candidate(gate_run=gate_run, user=None).number

    def on_server(self) -> tuple[Report, Promote]:
        from scoring.gate.protocol import GateRequest
        from scoring.gate.remote import RemoteKeeper, Server

        #: CALLQA_TOKEN: An admin's API token, for `release_gate --server`.
        options, token = self.options, os.environ.get("CALLQA_TOKEN", "").strip()
        if not options["server"].startswith(("http://", "https://")):
            raise UsageError("--server takes an address such as https://qa.example.com.")
        if not token:
            raise UsageError("Set CALLQA_TOKEN to an admin's token: `callqa create_token USER`.")
        described = {side: file.describe() for side, file in self.files.items()}
        request = GateRequest.model_validate(
            {"pinned": self.pinned_release, **described}
            | {name: options[name] for name in ("hypothesis", "rule", "records_only", "variations")}
            | {"targets": options["target"], "thresholds": self.thresholds}
        )
        keeper = RemoteKeeper(Server(options["server"], token), options["agent"], request)
        judge = keeper.briefing.judge
        self._run(keeper.runner(self.files), keeper, judge.obstacle if judge else "")
        return self._finish(keeper.report, options["server"], keeper.briefing.id), keeper.promote

    def _run(self, runner: Runner, keeper: Keeper, judge_obstacle: str) -> None:
        runner.workers = self.options["workers"]
        if self.options["spending_limit"] is not None:
            runner.limit_usd = self.options["spending_limit"]
        rounds = 0

        def on_round(slots: Sequence[Slot]) -> None:
            nonlocal rounds
            rounds += 1
            if rounds == 1 and judge_obstacle:
                self.say("The judge is not accepted, so these runs cannot pass until it is.")
            bar.clear()
            self.say(f"Round {rounds}: {counted(len(slots), 'run')}{_cost(runner, slots)}.")
            bar.total = bar.n + len(slots)

        def on_run(run: Run) -> None:
            if runner.spent_usd:
                bar.set_postfix_str(f"${runner.spent_usd:.2f}", refresh=False)
            bar.update()

        runner.on_round, runner.on_run = on_round, on_run
        # What the agent's own code prints must not end up inside the report.
        with tqdm(unit="run", disable=None, leave=False) as bar, redirect_stdout(sys.stderr):
            runner.run(keeper)
        if not rounds and runner.plan.protected:
            self.say("This comparison's runs are stored, so no agent was run.")

    def _finish(self, report: Report | None, site: str, gate_run_id: int) -> Report:
        """Add what only this command knows: the site's address, and where the user's files are."""
        assert report
        reasons = report.reasons
        folder = self.options["candidate"].parent.parent / "scenarios"
        if not report.scenarios and folder.is_dir() and not self.options["server"]:
            baseline = self.options["baseline"] or "FILE"
            command = shlex.join([str(folder), "--baseline", str(baseline)])
            command += f" --agent {self.options['agent']}" * (self.options["agent"] != "default")
            reasons = tuple(each.replace("FOLDER --baseline FILE", command) for each in reasons)
        url = f"{site.rstrip('/')}/releases/runs/{gate_run_id}/"
        return report.model_copy(update={"reasons": reasons, "url": url})


def _cost(runner: Runner, slots: Sequence[Slot]) -> str:
    from scoring.gate.estimate import asked_models, estimate_usd

    if not (models := asked_models(runner)):
        return ""
    is_known = all(model.is_priced for model in models)
    price = "roughly" if is_known else "an unknown price, which counts as"
    return (
        f", at {price} ${estimate_usd(runner, slots):.2f}. "
        f"The spending limit is ${runner.limit_usd:.2f}"
    )
