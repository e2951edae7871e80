from qa.celery import app
from qa.hosting.queues import ROUTES
from qa.hosting.schedule import SCHEDULE


def test_every_routed_or_scheduled_task_exists():
    app.loader.import_default_modules()

    named = {*ROUTES, *(entry["task"] for entry in SCHEDULE.values())}

    assert named - app.tasks.keys() == set()


def test_a_backfill_is_kept_out_of_the_live_queue():
    def queue_of(task):
        return app.amqp.router.route({}, f"qa.ingest.tasks.{task}")["queue"].name

    assert (queue_of("fetch_backfill_page"), queue_of("read_deliveries")) == ("bulk", "live")
