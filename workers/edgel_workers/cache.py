"""Replies in Redis. A key names the commit that its reply was computed from, so none goes stale."""

from edgel_workers.exchange import Exchange

# With a time to live, `volatile-lru` may evict replies, and never the queues.
CACHE_SECONDS = 3600


def cached_reply(exchange: Exchange, key: str) -> bytes | None:
    return exchange.redis.get(exchange.key("cache", key))


def cache_reply(exchange: Exchange, key: str, reply: str) -> None:
    exchange.redis.set(exchange.key("cache", key), reply, ex=CACHE_SECONDS)
