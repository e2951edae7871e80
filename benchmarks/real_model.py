"""Judge EVA's shortest labelled calls with a real model, and then ask to accept that judge.

    llama-server -m OUT.gguf -t 1 -np 1 -c 8192 -fa off -ctk f32 -ctv f32 --seed 1
    python -m benchmarks.real_model DATA --address http://127.0.0.1:8080/v1

benchmarks.small_gguf makes OUT.gguf. This runs the product on a scratch database. The calls are
the shortest that EVA rates as breaking a business rule, and a third as many clean ones.
"""

import argparse
import os
import tempfile
from pathlib import Path

import django
import yaml

from benchmarks.eva_convert import Rated, eva_rubric, read_eva
from scoring.errors import InputError
from scoring.judges.llm import judge as model_judge

CRITERION = "rule_missed"


def shortest(data: Path, count: int) -> list[Rated]:
    rated = sorted(read_eva(data), key=lambda item: len(item.call.model_dump_json()))
    failing, clean = (
        [it for it in rated if it.labels.get(CRITERION) is so] for so in (True, False)
    )
    return [*failing[: count - count // 4], *clean[: count // 4]]


def judge(chosen: list[Rated], scratch: Path) -> None:
    from django.core.management import call_command

    from qa.accounts.models import Role, User
    from qa.agents.judges import current_judge
    from qa.agents.models import Agent
    from qa.gold.acceptance import accept_judge

    calls, labels, rubric = (scratch / name for name in ("calls.jsonl", "labels.csv", "eva.yaml"))
    document = eva_rubric().model_dump(mode="json", exclude_defaults=True)
    rubric.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
    call_command("add_agent", "eva", rubric=str(rubric))
    Agent.objects.filter(slug="eva").update(judge_kind="openai", mask_for_judge=False)
    agent = Agent.objects.get(slug="eva")
    for item in chosen:  # One at a time, so that none waits for the server's only slot.
        calls.write_text(item.call.model_dump_json(exclude_defaults=True))
        call_command("import_calls", str(calls), agent="eva", challenge=True)
        agent.calls.update(scoring_due_at=None)  # One try each.
        row = agent.calls.get(external_id=item.call.id)
        card = row.scorecard.to_plain(row)
        found = sorted({each.criterion for each in card.deductions if each.source == "judge"})
        said = "breaks a rule" if item.labels[CRITERION] else "clean"
        print(f"{item.call.id} ({said}): {card.status} {found} {card.status_reason}", flush=True)
    rows = (
        f"{it.call.id},{CRITERION},{'fail' if it.labels[CRITERION] else 'pass'}" for it in chosen
    )
    labels.write_text("\n".join(["call_id,criterion,label", *rows]))
    call_command("import_labels", str(labels), agent="eva", challenge=True)
    call_command("calibrate", agent="eva")
    try:
        admin = User.objects.create(username="benchmark", role=Role.ADMIN)
        print(accept_judge(judge=current_judge(agent), user=admin))
    except InputError as refusal:
        print(refusal)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--address", required=True, help="of an OpenAI-compatible server")
    parser.add_argument("--model", default="SmolLM2-135M-Instruct")
    parser.add_argument("--calls", type=int, default=12)
    parser.add_argument("--answer-tokens", type=int, help="a lower limit, for a slow machine")
    options = parser.parse_args()
    model_judge.MAX_ANSWER_TOKENS = options.answer_tokens or model_judge.MAX_ANSWER_TOKENS
    with tempfile.TemporaryDirectory(prefix="callqa-benchmark-") as scratch:
        for name in ("DATABASE_URL", "CELERY_BROKER_URL", "OPENAI_API_KEY"):
            os.environ.pop(name, None)
        os.environ.update(
            CALLQA_DATA_DIR=scratch,
            DJANGO_SETTINGS_MODULE="qa.settings",
            OPENAI_BASE_URL=options.address,
            CALLQA_JUDGE_MODEL=options.model,
        )
        django.setup()
        from qa.hosting.database import open_database

        with open_database():
            judge(shortest(options.data, options.calls), Path(scratch))


if __name__ == "__main__":
    main()
