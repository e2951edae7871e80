from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from calibration.rates import Rate
from qa.agents.models import JudgeVersion
from qa.gold.measurement import Body, Measured
from qa.web.charts import IntervalBar
from scoring import figures

register = template.Library()

UNDEFINED = SafeString('<span class="muted" title="Undefined: nothing to divide by">–</span>')


@register.filter
def bound_bar(body: Body) -> IntervalBar:
    """The false-pass rate and its bounds against the limit."""
    return IntervalBar(body.assessment.false_pass, limit=body.limits.false_pass)


@register.filter
def kappa(value: float | None) -> str:
    return UNDEFINED if value is None else f"{value:.2f}"


@register.filter
def share(value: float | None) -> str:
    """Exact enough that a bound of 10.1% is not shown as the 10% limit."""
    return figures.percent(value)


@register.filter
def rate(rate: Rate) -> SafeString:
    """For a table's cell: the share, with its count and interval under it."""
    if rate.value is None:
        return UNDEFINED
    counts = f"{rate.count:,} of {rate.total:,}"
    return format_html("{}<small>{}</small><small>{}</small>", rate.percent, counts, rate.interval)


@register.filter
def criterion_url(measured: Measured, judge: JudgeVersion) -> str:
    return reverse("calibration:criterion", args=[measured.name], query={"judge": judge.pk})


@register.filter
def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p:.3f}"
