import json
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from typing import Any

from qa.management.base import UsageError
from qa.management.call_files import CallFilesCommand
from scoring.domains import GENERAL, TEMPLATES
from scoring.failures import incomplete_scorecard
from scoring.figures import counted
from scoring.judges import judge_kinds, make_judge
from scoring.judges.base import Judge
from scoring.judges.streams import Judged, observe_each, observe_in_batches
from scoring.llm import FIRST_PROVIDER, Usage, default_provider, total_usage
from scoring.rubric import Rubric, load_rubric
from scoring.score import build_scorecard
from scoring.scorecard_text import scorecard_text

MAX_CONCURRENCY = 64
PRICE_ADVICE = "CALLQA_MODEL_PRICES can state it."


class Command(CallFilesCommand):
    help = (
        "Score calls from files, with no database. Reads recordings, the call format, "
        "voice platforms' exports, chat logs, traces, transcripts, captions, and CSV or Excel. "
        "Bad records are reported and the good ones scored; the exit status is then 2."
    )
    example = "callqa score_calls july.jsonl --instructions prompt.txt --json > scorecards.jsonl"

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--rubric",
            metavar="FILE",
            default=GENERAL,
            help=f"a file, or one of: {', '.join(TEMPLATES)} (default: %(default)s)",
        )
        parser.add_argument(
            "--judge", choices=judge_kinds(), help="default: a model if there is a key, else local"
        )
        parser.add_argument("--json", action="store_true", help="print one scorecard a line")
        model = parser.add_argument_group("with a model as the judge")
        model.add_argument(
            "--concurrency", metavar="N", type=int, default=4, help="requests at once (default: 4)"
        )
        model.add_argument(
            "--batch", action="store_true", help="half the price, but it may take up to a day"
        )
        model.add_argument(
            "--estimate", action="store_true", help="only print a rough cost; needs no key"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        rubric, judge = load_rubric(options["rubric"]), _judge(options)
        if instructions := self.instructions(options):
            facts = rubric.facts.model_copy(update={"instructions": instructions})
            rubric = rubric.model_copy(update={"facts": facts})
        calls = self.read(options["files"], options)
        if not judge.model:
            self.report(observe_each(calls, rubric, judge), rubric, judge, options)
        elif options["estimate"]:
            usage = judge.estimate(calls, rubric, batch=options["batch"])
            words = f"Roughly ${usage.cost_usd:,.2f} with {judge.model.name}."
            if usage.unpriced:
                words = f"The price of {judge.model.name} is unknown. {PRICE_ADVICE}"
            self.stdout.write(json.dumps(usage.shown()) if options["json"] else words)
        elif options["batch"] and judge.in_batches:
            judged = observe_in_batches(calls, rubric, judge.in_batches, on_progress=self.note)
            self.report(judged, rubric, judge, options)
        else:
            judged = observe_each(calls, rubric, judge, concurrency=options["concurrency"])
            self.report(judged, rubric, judge, options)
        self.exit_if_any_was_bad()

    def report(
        self, judged: Iterator[Judged], rubric: Rubric, judge: Judge, options: dict[str, Any]
    ) -> None:
        version, spent = judge.version(rubric), Usage()
        statuses: Counter[str] = Counter()
        for call, verdict in judged:
            try:
                card = build_scorecard(call, rubric, verdict, judge=version)
            except Exception as error:
                reason = f"A check crashed ({error!r})."
                card = incomplete_scorecard(call.id, rubric, reason, judge=version)
            statuses[card.status.replace("_", " ")] += 1
            if verdict and verdict.usage:
                spent = total_usage([spent, verdict.usage])
            if options["json"]:
                self.result(json.dumps(card.model_dump(mode="json")))
            else:
                self.result(f"{scorecard_text(card, call, rubric)}\n\n")
        if statuses:
            counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
            cost = f" Cost ${spent.cost_usd:,.4f}." if spent.cost_usd else ""
            cost = f" The cost is unknown. {PRICE_ADVICE}" if spent.unpriced else cost
            self.progress(
                f"{counted(statuses.total(), 'call')}: {counts}. "
                f"Rubric {rubric.version}, judge {version}.{cost}"
            )

    def result(self, text: str) -> None:
        if self.stdout.isatty():
            self.clear_bar()
        self.stdout.write(text)


def _judge(options: dict[str, Any]) -> Judge:
    needs_model = options["batch"] or options["estimate"]
    kind = options["judge"] or default_provider() or (FIRST_PROVIDER if needs_model else None)
    judge = make_judge(kind)
    if needs_model and not judge.model:
        raise UsageError(
            f"--batch and --estimate are for --judge {FIRST_PROVIDER} or another model. "
            "The local judge is free."
        )
    if options["batch"] and not judge.in_batches:
        raise UsageError(f"--judge {kind} takes no batches. Use --concurrency.")
    if judge.model and judge.model.obstacle and not options["estimate"]:
        raise UsageError(f"{judge.model.obstacle} Or use --judge local.")
    if not 1 <= options["concurrency"] <= MAX_CONCURRENCY:
        raise UsageError(f"--concurrency must be from 1 to {MAX_CONCURRENCY}.")
    return judge
