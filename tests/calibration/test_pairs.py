import io

import pytest

from calibration.acceptance import assess_once
from calibration.confusion import Confusion, Pair
from calibration.pairs import read_pairs
from calibration.report import figures, report_text
from scoring.errors import InputError
from tests.support.confusion import confusion_of


def read(*rows):
    return read_pairs(
        io.BytesIO("\n".join(["call_id;criterion;human;judge;probability", *rows]).encode())
    )


def test_pairs_are_grouped_by_criterion_however_it_is_typed():
    file = read(
        "a;Invented Price;FAIL;Pass;10%", "b;invented_price;pass;pass;0,5", "c;loop;fail;fail;"
    )
    assert file.criteria == {
        "invented_price": [Pair("fail", "pass", 0.1), Pair("pass", "pass", 0.5)],
        "loop": [Pair("fail", "fail")],
    }
    assert file.notes == ("Took the probability to be 1 in 1 row without one.",)


def test_every_bad_row_is_named():
    with pytest.raises(InputError) as caught:
        read("a;loop;fail;satisfied", "b;loop;pass;pass", "c;loop;;pass", "d;loop;pass;pass;0")
    first, second, third = str(caught.value).splitlines()
    assert 'line 2, column judge: "satisfied" is not one of: pass, fail' in first
    assert "line 4, column human" in second
    assert "line 5, column probability" in third


def test_a_repeated_row_counts_once_and_a_contradiction_is_refused():
    file = read(*["a;loop;fail;fail"] * 40)
    assert len(file.criteria["loop"]) == 1
    assert "39 repeated rows" in file.notes[0]
    with pytest.raises(InputError, match=r"line 3.*other values for loop on line 2"):
        read("a;loop;fail;fail", "a;loop;fail;pass")


def test_the_report_gives_weights_beside_the_calls_behind_them():
    result = figures(assess_once(Confusion.of([Pair("fail", "pass", 0.1), Pair("fail", "fail")])))
    assert (result["fn"], result["counts"]["fn"]) == (10, 1)
    assert result["false_pass"] == pytest.approx(10 / 11)


def test_a_sample_with_no_failure_reports_undefined_rather_than_zero():
    assessment = assess_once(confusion_of(tn=5))
    keys = "precision", "recall", "kappa", "false_pass", "false_pass_upper"
    assert [figures(assessment)[key] for key in keys] == [None] * 5
    assert report_text({"loop": assessment}).count("undefined") == 5
