"""What can go wrong. Each message names the cause and, where there is one, the remedy."""


class EdgelError(Exception):
    """Base of every error that is shown to users as a message, without a traceback."""


class BadInput(EdgelError):
    """A request cannot be served as it stands."""


class UnreadablePicture(BadInput):
    """Bytes that give no picture."""


class MissingDecoder(UnreadablePicture):
    """A picture that can be read once the `formats` extra is installed."""


class TooLarge(UnreadablePicture):
    """A picture past the limit on bytes or pixels."""


class NotAnUpload(BadInput):
    """A deletion names a file in the user's own folders."""


class NotFound(EdgelError):
    """No such picture, folder or job."""


class EmptyLibrary(EdgelError):
    """There is nothing to search yet."""


class Unavailable(EdgelError):
    """Redis or the workers cannot be reached."""


class Busy(Unavailable):
    """Too much work is waiting already."""


class ModelUnavailable(EdgelError):
    """The embedding model cannot be downloaded or read."""


class StoreError(EdgelError):
    """The store cannot be read or written."""


class JobFailed(EdgelError):
    """A job stopped before its end. The work that it had committed is kept."""
