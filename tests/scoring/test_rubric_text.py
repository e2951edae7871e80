import pytest

from scoring import domains
from scoring.domains import TEMPLATES
from scoring.errors import InputError
from scoring.rubric import load_rubric, parse_rubric
from scoring.rubric_text import RubricText
from scoring.typed_yaml import YamlError, parse_mapping
from tests.support.stored_release import RELEASES

SMALL = """\
name: small  # a comment
weights: {task: 1, accuracy: 1, conversation: 1, escalation: 1, reliability: 1, latency: 1}
intents: {}
criteria:
  loop:
    title: Loop
    dimension: conversation
    decided_by: judge
    wording: It went round.
    points: 25
"""
OWN = "extends: general\n"
FACTS = OWN + "facts:\n  "


@pytest.mark.parametrize("name", TEMPLATES)
def test_a_template_is_known_by_name_and_invents_no_company(name):
    rubric = load_rubric(name)
    facts = rubric.facts

    assert (rubric.name, RubricText.load(name).rubric) == (name, rubric)
    assert not any((facts.company, facts.prices, facts.hours, facts.service_area))


def test_the_default_is_general_and_a_retail_exchange_is_its_own_outcome():
    assert load_rubric().name == "general"
    assert load_rubric("retail").operations["exchange"].outcome == "exchanged"


@pytest.mark.parametrize(
    ("text", "start"),
    [
        (SMALL + "    cap: 70\n", "line 11: criteria.loop.cap: a cap must be less than 70"),
        (SMALL + "    cpa: 40\n", "line 11: criteria.loop.cpa: is not a known key"),
        (SMALL + "    points: 5\n", "line 11: criteria.loop.points: is given twice"),
        (SMALL.replace("    title: Loop\n", ""), "line 5: criteria.loop.title: is missing"),
        (SMALL.replace("task: 1, ", ""), "line 2: weights: give a weight for task"),
        (SMALL + "tools:\n  a.b: {meaning: write, operation: fly}", "line 12: tools.a.b: “fly”"),
        (SMALL + "\tcap: 1\n", "line 11: not valid YAML"),
        ("", "line 1: expected `key: value` lines"),
        (OWN + "facts: {company: Acme, Inc}", "line 2: facts.Inc: is not a known key. If it is"),
        (OWN + "facts:\n  notes: Free parking", "line 3: facts.notes: should be a list"),
        (OWN + "criteria: {lop: null}", "line 2: criteria.lop: should be"),
        (
            FACTS + "prices: [{name: A, amount: 1.450}]",
            "line 3: facts.prices[1].amount: write",
        ),
        (
            FACTS + "prices: [{name: A, amount: 1,4,5}]",
            "line 3: facts.prices[1].amount: should",
        ),
        (
            FACTS + "hours: [{days: mon, opens: 8:75, closes: 9}]",
            "line 3: facts.hours[1].opens",
        ),
        ("name: x\nextends: florist", "line 2: extends: “florist” is not one of: general"),
    ],
    ids=range(15),
)
def test_a_problem_names_its_line_and_field(text, start):
    with pytest.raises(YamlError) as refusal:
        parse_rubric(text)
    (problem,) = refusal.value.problems
    assert str(problem).startswith(start)


def test_null_removes_what_is_inherited_and_an_empty_heading_does_not():
    assert "loop" not in parse_rubric(OWN + "criteria: {loop: null}").criteria
    assert parse_rubric(OWN + "criteria:\n  # loop: null\nfacts:\n  prices:\n") == load_rubric()


def test_a_text_keeps_its_meaning_when_the_file_that_it_extends_is_gone(tmp_path):
    (tmp_path / "group.yaml").write_text(OWN + "facts: {time_zone: Europe/Madrid}")
    (tmp_path / "branch.yaml").write_text("extends: group.yaml\nname: branch\n")
    branch = RubricText.load(str(tmp_path / "branch.yaml"))
    (tmp_path / "group.yaml").unlink()

    edited = branch.with_text("extends: group.yaml\nname: twig\n")
    assert (edited.rubric.name, edited.rubric.facts.time_zone) == ("twig", "Europe/Madrid")
    assert parse_rubric(branch.whole).version == branch.rubric.version


def test_a_text_keeps_its_meaning_when_its_template_changes(tmp_path, monkeypatch):
    before = RubricText.extending("hotel")
    (tmp_path / "hotel.yaml").write_text(OWN + "weights: {task: 1}")
    monkeypatch.setitem(domains.TEMPLATES, "hotel", tmp_path / "hotel.yaml")

    assert before.with_text(before.text + "name: inn").rubric.weights["task"] == 35
    assert RubricText.read(before.text).rubric.weights["task"] == 1


def test_typed_text_cannot_extend_a_file(tmp_path):
    (tmp_path / "private.yaml").write_text(SMALL)
    with pytest.raises(InputError, match="is not one of: general"):
        RubricText.extending().with_text(f"extends: {tmp_path / 'private.yaml'}")


def test_files_that_extend_each_other_are_refused(tmp_path):
    (tmp_path / "a.yaml").write_text("extends: b.yaml")
    (tmp_path / "b.yaml").write_text("extends: a.yaml")
    with pytest.raises(InputError, match="extends itself"):
        load_rubric(tmp_path / "a.yaml")


def test_the_released_default_means_what_it_did():
    assert load_rubric(RELEASES / "0.1.0" / "rubric.yaml").version == "home-services@f024a5a3"


def test_new_values_state_only_what_differs_from_the_base():
    general = RubricText.read(OWN)
    loop = general.document["criteria"]["loop"] | {"points": 30}
    del loop["each"]
    edited = general.with_values({("criteria", "loop"): loop, ("criteria", "dead_air"): None})

    stated = {"loop": {"points": 30, "each": None}, "dead_air": None}
    assert parse_mapping(edited.text) == {"extends": "general", "criteria": stated}
    assert (edited.rubric.criteria["loop"].each, "dead_air" in edited.rubric.criteria) == (0, 0)
    undone = edited.with_values({("criteria",): general.document["criteria"]})
    assert undone.text.strip() == OWN.strip()


@pytest.mark.parametrize("layout", ["- {{name: A, amount: {}}}", "- name: A\n    amount: {}"])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("1,450", (1450, None, None)),
        ("1,000,000.50", (1_000_000.5, None, None)),
        ("$1,450", (1450, None, None)),
        ("1.450,50", (1450.5, None, None)),
        ("89,50 €", (89.5, None, "EUR")),
        ("€1.450", (1450, None, "EUR")),
        ("1,200-1,450 GBP", (1200, 1450, "GBP")),
    ],
)
def test_an_amount_is_read_as_it_was_meant(layout, typed, meant):
    text = RubricText.read(f"{OWN}facts:\n  prices:\n  {layout.format(typed)}  # why\n")
    prices = [text.document["facts"]["prices"][0] | {"name": "B"}]
    renamed = text.with_values({("facts", "prices"): prices})

    for (price,) in (text.rubric.facts.prices, renamed.rubric.facts.prices):
        assert (price.amount, price.up_to, price.currency) == meant
    assert "# why" in renamed.text


@pytest.mark.parametrize(
    "typed",
    [
        "days: [mon, tue, wed], opens: 8:30, closes: 17",
        "days: Monday to Wednesday, opens: 8.30, closes: 5pm",
        "days: [mon-tue, Wed], opens: 8:30 a.m., closes: 17h",
    ],
)
def test_hours_are_read_as_they_were_meant(typed):
    (hours,) = parse_rubric(f"{OWN}facts:\n  hours: [{{{typed}}}]").facts.hours
    assert (hours.days, f"{hours.opens} {hours.closes}") == (
        ("mon", "tue", "wed"),
        "08:30:00 17:00:00",
    )


def test_instructions_are_kept_word_for_word():
    words = "You are Mia.\n\n# Prices\n- Crown: $1,200  \n  indented"
    edited = RubricText.extending().with_values({("facts", "instructions"): words})
    again = edited.with_values({("facts", "company"): "Brightwater"})

    assert again.rubric.facts.instructions == words
    assert "\n    # Prices\n" in again.text
