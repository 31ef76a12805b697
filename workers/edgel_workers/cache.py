"""Replies in Redis. A key names the commit that its reply was computed from, so none goes stale."""

from edgel_workers.redis_keys import RedisKeys

# With a time to live, `volatile-lru` may evict replies, and never the queues.
CACHE_SECONDS = 3600


def cached_reply(keys: RedisKeys, key: str) -> bytes | None:
    return keys.redis.get(keys.key("cache", key))


def cache_reply(keys: RedisKeys, key: str, reply: str) -> None:
    keys.redis.set(keys.key("cache", key), reply, ex=CACHE_SECONDS)
