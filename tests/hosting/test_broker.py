from concurrent.futures import ThreadPoolExecutor

import pytest

from qa.hosting.celery import create_app


@pytest.mark.django_db
def test_a_consumer_and_a_sender_can_declare_a_new_queue_at_the_same_moment():
    app = create_app()

    def declare(_):
        with app.connection_for_write() as broker:
            return [broker.default_channel.queue_declare(f"new_{n}").queue for n in range(10)]

    with ThreadPoolExecutor(3) as threads:
        declared = list(threads.map(declare, range(3)))
    assert declared == [[f"new_{n}" for n in range(10)]] * 3
