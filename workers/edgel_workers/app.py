"""The Celery app's configuration."""

from typing import Any

from celery import Celery
from kombu.transport import redis as redis_transport


class _Channel(redis_transport.Channel):
    """Connects with the Redis client's reading of the URL. Kombu's refuses most of its options.

    The hook is private. The public `connection_class` would not do: the pool must know `protocol`.
    """

    def _connparams(self, asynchronous: bool = False) -> dict[str, Any]:
        given = self.connection.client.transport_options["connection_options"]
        return super()._connparams(asynchronous) | given  # type: ignore[no-untyped-call]


class Transport(redis_transport.Transport):
    Channel = _Channel


def celery_app(address: str, connection_options: dict[str, Any], key_prefix: str) -> Celery:
    options = dict(connection_options)
    tls = options.pop("connection_class", None)
    # Unlike the Redis client, Celery trusts any certificate by default.
    url = f"rediss://{address}?ssl_cert_reqs=required" if tls else f"redis://{address}"
    app = Celery("edgel", set_as_current=False)
    app.conf.update(
        broker_transport=f"{__name__}:Transport",
        # Another program's CELERY_BROKER_URL would override the plain `broker_url`.
        broker_read_url=url,
        broker_write_url=url,
        task_serializer="json",
        accept_content=["json"],
        # Progress is in the store and replies go through a Redis list, so no backend is needed.
        task_ignore_result=True,
        # A process takes a task only when it is idle. Late acknowledgement is not used: one that
        # fails blocks its prefetch slot for good, and leases bring lost tasks back much sooner.
        worker_disable_prefetch=True,
        worker_prefetch_multiplier=0,
        worker_enable_remote_control=False,
        worker_proc_alive_timeout=120,
        worker_lost_wait=1,
        broker_connection_retry_on_startup=True,
        broker_pool_limit=64,
        # Senders fail at once when Redis is down; by default they block for many seconds.
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        broker_transport_options={
            "global_keyprefix": key_prefix,
            "connection_options": options | {"socket_timeout": max(options["socket_timeout"], 10)},
            "max_retries": 0,
        },
    )
    return app
