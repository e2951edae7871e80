import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from qa.accounts.models import AuditEvent
from qa.gold.models import GoldLabel
from tests.support.calls import booking, false_booking, store
from tests.support.gold import CLAIM, challenge
from tests.support.reviews import audit


def run(*arguments):
    out = io.StringIO()
    call_command(*map(str, arguments), stdout=out)
    return out.getvalue()


@pytest.fixture
def load(agent, tmp_path):
    store(false_booking("a"))
    store(booking("b"))

    def load(*rows, options=()):
        path = tmp_path / "labels.csv"
        path.write_text("\n".join(["call_id,criterion,label,turns,author", *rows]))
        return run("import_labels", path, *options)

    return load


def test_an_import_is_measured_and_a_second_changes_nothing(load):
    rows = f"a,{CLAIM},fail,5,QA", "b,False confirmation,PASS,,QA"
    assert load(*rows, options=["--challenge"]) == "2 labels imported.\n"
    assert load(*rows, options=["--challenge"]) == "0 labels imported, 2 already stored.\n"
    found = json.loads(run("calibrate", "--json"))["criteria"][CLAIM]
    assert [found[key] for key in ("tp", "fp", "fn", "tn", "evidence")] == [1, 0, 0, 1, "challenge"]
    assert "1 of the 39 confirmed failures" in run("calibrate")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"nope,{CLAIM},fail,,", "not a call of the agent"),
        ("b,rudeness,fail,,", "criterion"),
        (f"b,{CLAIM},maybe,,", "label"),
        (f"b,{CLAIM},fail,7,", "turns, 1 to 6"),
        (f"a,{CLAIM},pass,,", "contradicts line 2"),
    ],
)
def test_a_bad_row_is_named_and_refuses_the_file(load, row, cause):
    with pytest.raises(CommandError, match=f"line 3.*{cause}") as refusal:
        load(f"a,{CLAIM},fail,,", row)
    assert (refusal.value.returncode, GoldLabel.objects.count()) == (2, 0)


def test_authors_who_disagree_go_to_adjudication(load):
    assert "1 disputed" in load(f"a,{CLAIM},fail,,one", f"a,{CLAIM},pass,,other")
    assert len(run("export_labels").splitlines()) == 1


def test_an_export_imports_unchanged_and_its_text_stays_text(load, reviewer, tmp_path):
    load(f'a,{CLAIM},fail,"3, 5",=SUM(1)', options=["--challenge"])
    audit(store(booking("c"), audit=True), reviewer)
    exported = run("export_labels")
    assert AuditEvent.objects.filter(action="labels.exported").count() == 1
    first = next(csv.DictReader(io.StringIO(exported.lstrip("\ufeff"))))
    assert (first["turns"], first["author"], first["evidence"]) == ("3 5", "'=SUM(1)", "challenge")
    (tmp_path / "out.csv").write_text(exported, encoding="utf-8")
    assert run("import_labels", tmp_path / "out.csv").startswith("0 labels imported")


def test_a_file_cannot_pass_its_labels_off_as_audits(load, tmp_path):
    (tmp_path / "in.csv").write_text(f"call_id,criterion,label,evidence\na,{CLAIM},fail,audit")
    run("import_labels", tmp_path / "in.csv")
    assert GoldLabel.objects.get().evidence == "review"


def test_calibrate_with_no_labels_says_so(agent):
    criteria = json.loads(run("calibrate", "--json"))["criteria"]
    assert {(each["status"], each["false_pass"]) for each in criteria.values()} == {
        ("not_enough_evidence", None)
    }


def test_waive_records_the_figures_and_says_what_is_left(agent):
    challenge(agent, fn=1)
    terms = "--reason", "Trial", "--days", 7
    assert "is not accepted" in run("waive", CLAIM, *terms)
    assert agent.judge_versions.get().waivers.get().figures["fn"] == 1
    assert "The release gate may pass" in run("waive", "--all", *terms)
    for arguments in ([], [CLAIM, "--all"], ["loop"]):
        with pytest.raises(CommandError) as refusal:
            run("waive", *arguments, *terms)
        assert refusal.value.returncode == 2
