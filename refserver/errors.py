"""Failures that a user can act on. Each is one sentence: the cause, then the next step."""

from collections.abc import Iterable


class RefserverError(Exception):
    """A failure with its HTTP status, its exit code and any near names."""

    status = 503
    exit_code = 3

    def __init__(self, detail: str, suggestions: Iterable[str] = ()) -> None:
        super().__init__(detail)
        self.detail = detail
        self.suggestions = list(suggestions)

    def as_markdown(self) -> str:
        if not self.suggestions:
            return self.detail
        return f"{self.detail}\nNear names: {', '.join(self.suggestions)}"


class NotFound(RefserverError):
    """Nothing installed goes by that name."""

    status = 404
    exit_code = 1


class BadInput(RefserverError):
    """The request itself is wrong, or past a stated limit."""

    status = 400
    exit_code = 2


class FetchError(RefserverError):
    """A manual's pages or headers could not be had."""


class ConversionError(RefserverError):
    """Input could not be turned into a sound manual."""


class DamagedIndex(RefserverError):
    """A generation's file cannot be read. The library answers this by rebuilding the index."""
