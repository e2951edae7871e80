from qa.hosting.broker import Transport
from qa.hosting.celery import create_app


def test_the_database_broker_waits_for_notifications():
    """Kombu would put its own transport, which polls, in place of ours for a `pgmq://` address."""
    with create_app().connection_for_read() as broker:
        assert broker.get_transport_cls() is Transport
        assert broker.transport_options["use_notify"]
