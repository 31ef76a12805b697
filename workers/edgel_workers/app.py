"""The Celery app's configuration."""

from celery import Celery


def _verifying(url: str) -> str:
    """Unlike the Redis client, Celery trusts any certificate unless the URL says otherwise."""
    if not url.startswith("rediss:") or "ssl_cert_reqs=" in url:
        return url
    return f"{url}{'&' if '?' in url else '?'}ssl_cert_reqs=required"


def celery_app(url: str, key_prefix: str) -> Celery:
    app = Celery("edgel", set_as_current=False)
    app.conf.update(
        # Another program's CELERY_BROKER_URL would override the plain `broker_url`.
        broker_read_url=_verifying(url),
        broker_write_url=_verifying(url),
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
            "socket_connect_timeout": 2,
            "socket_timeout": 10,
            "max_retries": 0,
        },
    )
    return app
