"""The Celery app's configuration."""

from celery import Celery


def celery_app(url: str) -> Celery:
    app = Celery("edgel", broker=url, set_as_current=False)
    app.conf.update(
        task_serializer="json",
        accept_content=["json"],
        # Progress is in the store and replies go through a Redis list, so no backend is needed.
        task_ignore_result=True,
        # Together these keep a busy process from holding a task that an idle one could run.
        # A lost task is sent again when its lease lapses, long before the broker would restore it.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_enable_prefetch_count_reduction=False,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        worker_enable_remote_control=False,
        worker_proc_alive_timeout=120,
        worker_lost_wait=1,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        broker_pool_limit=64,
        # Senders fail at once when Redis is down; by default they block for many seconds.
        task_publish_retry_policy={"max_retries": 1, "interval_start": 0},
        broker_transport_options={
            "socket_connect_timeout": 2,
            "socket_timeout": 10,
            "max_retries": 0,
        },
    )
    return app
