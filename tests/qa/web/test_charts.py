import re

import pytest
from django.template import Context, Template
from hypothesis import given
from hypothesis import strategies as st

from calibration.rates import Rate
from qa.web.charts import BarChart, IntervalBar, Limit, LineChart, Marker, Point, Series, Sparkline
from qa.web.charts.scale import Scale


def shown(chart):
    return Template("{{ chart }}").render(Context({"chart": chart}))


def line(*values, **options):
    labels = [f"Day {number}" for number in range(len(values))]
    return LineChart("Calls", labels, [Series("Calls", [Point(v) for v in values])], **options)


def test_missing_value_breaks_the_line_and_is_not_drawn_as_zero():
    (drawn,) = line(0.1, 0.2, None, 0.4).lines()

    assert drawn["paths"] == ["12.5,75.0 37.5,50.0", "87.5,0.0"]
    assert len(drawn["dots"]) == 3


def test_rate_has_its_count_interval_and_link_in_the_table():
    point = Point.of_rate(Rate.of(3, 25), "/calls/?cap=any")

    table = shown(LineChart("Caps", ["May"], [Series("Capped", [point])])).split("<table")[1]

    assert '<a href="/calls/?cap=any">12% (3 of 25; 2.5% to 31.2%)</a>' in table


def test_bars_stack_without_a_gap():
    series = [Series("A", [Point(0.25)]), Series("B", [Point(0.75)])]

    bars = BarChart("Bands", ["May"], series).bars()

    assert re.findall(r' y="(\S+)%".*?height="(\S+)%"', "".join(bars)) == [
        ("75.0", "25.0"),
        ("0.0", "75.0"),
    ]


def test_names_stay_text():
    html = shown(line(0.5, markers=[Marker(0.5, "<b>v2")]))

    assert "<b>" not in html
    assert "&lt;b&gt;v2" in html


def test_crowded_markers_keep_their_lines_and_the_latest_keeps_its_name():
    chart = line(*[0.5] * 20, markers=[Marker(5, "v1"), Marker(5.5, "v2")])

    assert [(u["marker"].label, u["is_named"]) for u in chart.uprights()] == [
        ("v2", True),
        ("v1", False),
    ]


def test_nothing_to_draw_says_so():
    assert "Nothing to draw" in shown(line(None, None))
    assert "<circle" not in shown(IntervalBar(Rate.of(0, 0)))
    assert "<rect" not in shown(Sparkline([None]))


def test_series_must_match_the_labels():
    with pytest.raises(ValueError, match="one point for each label"):
        LineChart("Calls", ["May"], [Series("Calls", [])])


@given(
    st.lists(st.integers(0, 1000), min_size=1),
    st.sampled_from([("share", 1000), ("score", 10), ("seconds", 7), ("number", 1)]),
)
def test_every_value_falls_inside_the_plot(numbers, unit_and_divisor):
    unit, divisor = unit_and_divisor
    values = [number / divisor for number in numbers]

    scale = Scale.around(values, unit)

    assert all(0 <= scale.y(value) <= 100 for value in values)
    assert 2 <= len(scale.ticks) <= 6


def test_a_limit_is_named_under_the_plot_where_no_line_can_cross_it():
    plot, below = shown(line(0.1, 0.2, limits=[Limit(0.2, "Old rate")])).rsplit("</svg>", 1)

    assert ("Old rate" in plot, "Old rate" in below) == (False, True)
