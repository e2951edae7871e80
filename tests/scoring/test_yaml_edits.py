from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import scoring
from scoring.typed_yaml import parse_mapping
from scoring.yaml_edits import edit_yaml

TEXT = """\
# Asked for by the front desk.
name: late-call  # not the file's name
phone: +15125550142
clock: 2026-07-14T11:00:00-05:00
opens: 8:30

# What the caller says.
lines:
  - Hello  # always first
  # The hard one.
  - "no"
words: [one, two,
        three]
prompt: |
  # A heading, and no comment

  Be kind.
# What must hold.
expect: {outcome: booked}
"""
DATA = parse_mapping(TEXT)
OWN_LINES = [line.strip() for line in TEXT.splitlines() if line.strip().startswith(("# W", "# T"))]
SHIPPED = sorted(Path(scoring.__file__).parent.rglob("*.yaml"))

values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.sampled_from(["", "no", "1", "true", "8:30", "a: b", "a, b", "# c", " x", "a\nb", "é"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab1"), inner),
    max_leaves=5,
)


def test_only_the_changed_line_changes():
    assert edit_yaml(TEXT, DATA | {"name": "early"}).split("\n")[2:] == TEXT.split("\n")[2:]
    assert "# not the file's name" in edit_yaml(TEXT, DATA | {"name": "early"})


def test_a_comment_stays_above_its_entry_when_the_one_before_goes_or_grows():
    without = {key: value for key, value in DATA.items() if key != "opens"}
    assert edit_yaml(TEXT, without) == TEXT.replace("opens: 8:30\n", "")
    longer = DATA | {"lines": ["Hello", "Again", "no"]}
    assert edit_yaml(TEXT, longer) == TEXT.replace("  # The hard", "  - Again\n  # The hard")


def test_what_a_model_spells_differently_is_left_as_typed():
    before = {"name": "late-call", "opens": "08:30:00"}
    assert edit_yaml(TEXT, before | {"tags": ["a"]}, before=before) == f"{TEXT}tags:\n  - a\n"


@pytest.mark.parametrize(
    "text",
    [
        "a: &x {k: 1, j: 2}\n# note\nb: *x\n",
        "a: &x {k: 1, j: 2}\n# note\nb:\n  <<: *x\n",
        "a:\n    k: 1\n    # note\n    j: 2\nb:\n    k: 1\n    j: 2",
    ],
)
@pytest.mark.parametrize("change", [{"a": {"k": 5, "j": 2}}, {"b": {"k": 5}}, {"b": {}}])
def test_aliases_and_other_indents_change_only_where_asked(text, change):
    after = parse_mapping(text) | change
    edited = edit_yaml(text, after)
    assert parse_mapping(edited) == after
    assert "# note" in edited


def test_a_shipped_file_is_untouched_but_for_the_edit():
    for text in (path.read_text() for path in SHIPPED[::4]):
        assert edit_yaml(text, parse_mapping(text) | {"added": 1}) == f"{text}added: 1\n"


@given(st.dictionaries(st.sampled_from([*DATA, "new"]), values), st.sets(st.sampled_from([*DATA])))
def test_any_edit_reads_back_and_loses_no_comment_line(changes, gone):
    after = {key: value for key, value in DATA.items() if key not in gone} | changes | {"k": 1}
    edited = edit_yaml(TEXT, after)
    assert parse_mapping(edited) == after
    assert all(comment in edited for comment in OWN_LINES)
