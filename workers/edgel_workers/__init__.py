"""Edgel on a cluster: Celery carries the tasks, and Redis caches ranked results."""
