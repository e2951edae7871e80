"""How long set-up, drafting, judge comparison and the gate take, through each interface.

    python -m benchmarks.features [small] [large]

Pages and the API are asked over HTTP of a real `serve`, and the wait for its worker is counted.
The hosted model is a loopback server that answers at once. It prints the rows of docs/figures.md.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import httpx2
import psutil

from benchmarks.scale.__main__ import use_folder
from benchmarks.scale.calls import write_calls
from scoring.example import AGENTS, SCENARIOS
from tests.support.messages_server import MessagesServer, says, verdict
from tests.support.pages import Page


class Size(NamedTuple):
    calls: int
    labelled: int
    scenarios: int


SIZES = {"small": Size(50, 20, 3), "large": Size(1000, 200, 24)}
CSRF_TOKEN = "x" * 32
RULE = "Never promise a time."
CASE = dict.fromkeys(("must_write", "must_not_write", "says", "never_fires"), ()) | {
    "rule": RULE,
    "intent": "booking",
    "after_hours": False,
    "lines": ["Can you be here by noon?"],
    "never_says": ["by noon"],
}


def answer(request: dict[str, Any]) -> Any:
    """What the hosted model says, as a judge, a drafter or an agent."""
    asked = str(request.get("output_config"))
    if "not_scorable" in asked:
        return says(verdict())
    if "must_not_write" in asked:
        return says({"cases": [CASE | {"name": f"Promise {n}"} for n in range(4)]})
    if "rationale" in asked:
        return says({"rationale": "A rule is missing.", "edits": [{"old": "", "new": "Check."}]})
    return says("I will pass that on to the office.")


@dataclass
class Admin:
    """Counts only the time spent waiting for callqa. It has the shape of `Page`'s client."""

    http: httpx2.Client
    slug: str
    waited: float = 0
    rows: dict[tuple[str, str], tuple[float, float]] = field(default_factory=dict)

    @contextmanager
    def timing(self, step: str, interface: str = "Browser") -> Iterator[None]:
        self.waited, before = 0, _processor_time()
        yield
        self.rows[step, interface] = self.waited, _processor_time() - before
        print(f"{self.slug}: {step} ({interface}): {self.waited:.2f} s", file=sys.stderr)

    @contextmanager
    def _waiting(self) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.waited += time.perf_counter() - start

    def post(self, url: str, data: dict[str, Any] | None, follow: bool = True) -> Any:
        with self._waiting():
            reply = self.http.request("GET" if data is None else "POST", url, data=data)
        chain = [[str(reply.url)]]
        return SimpleNamespace(status_code=reply.status_code, text=reply.text, redirect_chain=chain)

    get = post

    def open(self, path: str, data: dict[str, Any] | None = None) -> Page:
        return Page(self, f"{path}?agent={self.slug}", data)

    def after(self, kind: Any, url: str, words: str) -> None:
        """Wait for the worker, then open the page that must show the result."""
        from qa.jobs.models import Job

        with self._waiting():
            jobs = Job.objects.filter(kind=kind.name)
            while jobs.under_way().filter(failures=0).exists():
                time.sleep(0.02)
        assert not jobs.filter(failures__gt=0), jobs[0].problem
        assert words in (text := Page(self, url).text), text

    def command(self, *arguments: object) -> None:
        with self._waiting():
            line = [sys.executable, "-m", "qa", *map(str, arguments)]
            done = subprocess.run(line, capture_output=True, text=True, check=False)
        assert not done.returncode, done.stdout + done.stderr


def prepare(admin: Admin, size: Size, folder: Path) -> Any:
    """An agent with scored calls, of which the first are reviewed and gold, and a suite."""
    from qa.accounts.models import User
    from qa.agents.judges import current_judge
    from qa.agents.services import create_agent
    from qa.calls.models import Deduction
    from qa.gold.acceptance import waive
    from qa.gold.labels import promote_review
    from qa.insights.totals import count_all_changes
    from qa.reviews.services import Decisions, save_review
    from qa.scenarios.folders import import_scenarios

    user = User.objects.get(username="benchmark")
    rubric = (AGENTS.parent / "rubric.yaml").read_text()
    agent = create_agent(slug=admin.slug, name=admin.slug, rubric_text=rubric, user=user)
    agent.judge_kind = "local"
    agent.save()
    write_calls(folder / "calls.jsonl", size.calls)
    admin.command("import_calls", folder / "calls.jsonl", "--agent", admin.slug)
    calls = agent.calls.filter(drawn_for_audit=False).order_by("standing_score", "pk")
    for call in [*calls[: size.labelled // 2], *calls.reverse()[: size.labelled // 2]]:
        found = Deduction.objects.filter(scorecard=call.scorecard_id).values_list("pk", flat=True)
        decided = {pk: "confirmed" if pk % 4 else "rejected" for pk in found}
        decisions = Decisions(scorecard=call.scorecard_id, deductions=decided)
        review = save_review(call=call, reviewer=user, decisions=decisions)
        promote_review(review=review, user=user)
    count_all_changes(agent)
    import_scenarios(agent=agent, paths=sorted(SCENARIOS.iterdir())[: size.scenarios])
    waive(judge=current_judge(agent), criteria=None, reason="A benchmark", days=1, user=user)
    return agent


def set_up(admin: Admin, folder: Path) -> None:
    from qa.calls.rescoring_preview import try_rubric

    with admin.timing("Set-up: open"):
        page = admin.open("/rubric/setup/")
    with admin.timing("Set-up: see the changes"):
        page = page.send(typed={"instructions": RULE})
    with admin.timing("Set-up: try them on the latest calls"):
        trying = page.send("calls").soup.select_one("[hx-get]")
        admin.after(try_rubric, trying["hx-get"], "latest")
    with admin.timing("Set-up: `draft_rubric`", "Command"):
        admin.command("draft_rubric", folder / "calls.jsonl")


def gate(admin: Admin, agent: Any, file: Path, text: str, name: str) -> None:
    from qa.releases.runner import play_queued
    from qa.scenarios.under_test import register, set_baseline
    from scoring.scenarios.agents.files import load_agent

    set_baseline(under_test=(baseline := register(agent=agent, file=load_agent(file))))
    page = admin.open("/releases/change/")
    with admin.timing(f"Gate, {name}: difference and cost"):
        page = page.send(typed={text: f"{getattr(baseline, text)}\n# Changed"})
    with admin.timing(f"Gate, {name}: run to its verdict"):
        admin.after(play_queued, page.send("run").url, "Verdict")


def draft(admin: Admin, agent: Any) -> None:
    from qa.fixes.drafts import write_draft
    from qa.insights.patterns import occurrences
    from qa.scenarios.prompt_cases import draft_cases
    from qa.scenarios.trials import run_trial

    with admin.timing("Drafting: describe the agent"):
        admin.open("/releases/describe/")
    with admin.timing("Drafting: propose a suite"):
        page = admin.open("/scenarios/propose/")
    with admin.timing("Drafting: its scenarios"):
        drafts = page.send(typed={"from_prompt": None})
    admin.after(run_trial, drafts.url, "Draft")
    with admin.timing("Drafting: cases from the prompt"):
        admin.open("/scenarios/propose/", {"from_prompt": "on"})
        admin.after(draft_cases, drafts.url, "promise-3")
    found = occurrences(None).filter(call__agent=agent, is_confirmed=True).latest("pk")
    fix = admin.open(f"/fixes/patterns/{found.pattern_id}/start/").send(typed={"hypothesis": "?"})
    with admin.timing("Drafting: an edit of the prompt"):
        Page(admin, f"{fix.url}draft/", {})
        admin.after(write_draft, fix.url, "A rule is missing.")


def compare_judges(admin: Admin, agent: Any) -> None:
    from qa.agents.judges import current_judge
    from qa.gold.improvements import learn
    from qa.gold.runs import advance_run

    with admin.timing("Judges: add a hosted one, and price its run"):
        url = admin.open("/calibration/judges/", {"kind": "claude"}).url
    with admin.timing("Judges: run it, and compare"):
        Page(admin, f"{url}run/", {})
        admin.after(advance_run, url, "Finished")
    with admin.timing("Judges: open the comparison again"):
        Page(admin, url)
    with admin.timing("Judges: improve the local one"):
        page = admin.open(f"/calibration/judges/{current_judge(agent).pk}/improve/", {})
        admin.after(learn, page.url, "learn")
    with admin.timing("Judges: `calibrate`", "Command"):
        admin.command("calibrate", "--agent", admin.slug)
    with admin.timing("Judges: calibration", "API"):
        admin.open("/api/v1/calibration/")


def walk(admin: Admin, size: Size, folder: Path) -> None:
    from scoring.example import copy_example

    agent = prepare(admin, size, folder)
    copy_example(folder)
    agents = folder / "agents"
    with (agents / "prompt.md").open("a") as prompt:
        prompt.write(RULE)
    set_up(admin, folder)
    gate(admin, agent, agents / "v2.yaml", "rules", "Python agent")
    for interface, where in {"Command": (), "API": ("--server", admin.http.base_url)}.items():
        (agents / "next.yaml").write_text(
            f"{(agents / 'v2.yaml').read_text()}revision: {interface}"
        )
        files = "--candidate", agents / "next.yaml", "--baseline", agents / "v2.yaml"
        with admin.timing("Gate, Python agent: `release_gate`", interface):
            admin.command("release_gate", *files, "--agent", admin.slug, *where)
    gate(admin, agent, agents / "claude.yaml", "prompt", "hosted agent")
    draft(admin, agent)
    compare_judges(admin, agent)


def measure(sizes: list[str], folder: Path) -> None:
    from benchmarks.scale.server import serving, session_cookie
    from qa.accounts.models import Role, User
    from qa.accounts.tokens import create_token
    from qa.hosting.database import open_database
    from qa.meaning.index import index_meanings

    cells = defaultdict(list)
    with open_database(), serving() as server:
        # Indexing would share the cores with whatever came first. It waits for a twin that runs.
        index_meanings.enqueue(after=timedelta(days=1))
        index_meanings.jobs().update(state="running")
        cookies = dict([session_cookie()], csrftoken=CSRF_TOKEN)
        User.objects.filter(username="benchmark").update(role=Role.ADMIN)
        user = User.objects.get(username="benchmark")
        token = os.environ["CALLQA_TOKEN"] = create_token(user=user, name="benchmark", by=None)
        headers = {"X-CSRFToken": CSRF_TOKEN, "Authorization": f"Bearer {token}"}
        options = {"cookies": cookies, "headers": headers, "follow_redirects": True, "timeout": 300}
        for name in sizes:
            with httpx2.Client(base_url=server.url, **options) as http:
                (folder / name).mkdir()
                walk(admin := Admin(http, name), SIZES[name], folder / name)
            for row, (seconds, processor) in admin.rows.items():
                cells[row].append(f"{seconds:.2f} ({processor:.2f})")
    print("| Step | Through |", " | ".join(sizes), "|\n|---|---|" + "---|" * len(sizes))
    for row, figures in cells.items():
        print("|", " | ".join((*row, *figures)), "|")


def _processor_time() -> float:
    """Of every process that this one started, those that have ended included."""
    total = sum(os.times()[2:4])
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sizes", metavar="SIZE", nargs="*", default=list(SIZES))
    if unknown := set(sizes := parser.parse_args().sizes) - set(SIZES):
        parser.error(f"unknown size: {', '.join(sorted(unknown))}")
    with tempfile.TemporaryDirectory() as name, MessagesServer() as model:
        use_folder(Path(name))
        model.respond = answer
        os.environ.update(model.environment)
        measure(sizes, Path(name))


if __name__ == "__main__":
    main()
