"""Dates from the timestamps of files. Windows itself converts none from before 1970."""

from datetime import UTC, datetime, timedelta

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


def utc_time_at(timestamp: float) -> datetime:
    return _EPOCH + timedelta(seconds=timestamp)


def local_time_at(timestamp: float) -> datetime:
    try:
        return datetime.fromtimestamp(timestamp)
    except OSError:  # By the offset that the zone has now.
        zone = datetime.now().astimezone().tzinfo
        return utc_time_at(timestamp).astimezone(zone).replace(tzinfo=None)
