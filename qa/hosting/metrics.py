"""The readings for Prometheus. They come from the database, so every web process gives the same."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from qa.hosting.readings import take_readings


class ReadingsCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        backlog = _gauge("backlog_calls", "Calls waiting to be scored or scored again.", "queue")
        oldest = _gauge("oldest_unscored_seconds", "How long an unscored call has waited.", "queue")
        errors = _gauge("judge_error_calls", "Calls that the judge last failed on.", "state")
        deliveries = _gauge("deliveries", "Webhook deliveries that are not read.", "state")
        today = _gauge("judge_spend_today_usd", "What the judge has cost today (UTC).")
        limit = _gauge("judge_spend_limit_usd", "The daily cost at which scoring waits.")
        total = CounterMetricFamily(
            "callqa_judge_spend_usd", "What the judge has cost in all.", labels=["agent"]
        )
        for each in take_readings():
            for metric, values in (
                (backlog, each.backlog),
                (oldest, each.oldest_unscored_s),
                (errors, each.judge_errors),
                (deliveries, each.deliveries),
            ):
                for label, value in values.items():
                    metric.add_metric([each.agent, label], value)
            today.add_metric([each.agent], each.spend_today_usd)
            limit.add_metric([each.agent], each.spend_limit_usd)
            total.add_metric([each.agent], each.spend_total_usd)
        yield from (backlog, oldest, errors, deliveries, today, limit, total)


def _gauge(name: str, documentation: str, *labels: str) -> GaugeMetricFamily:
    return GaugeMetricFamily(f"callqa_{name}", documentation, labels=["agent", *labels])
