"""Keep a long-running library ready: load each new generation, then its search by meaning."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from refserver.errors import RefserverError
from refserver.library import Library
from refserver.snapshot import NoIndex

_POLL_SECONDS = 0.5
_RETRY_SECONDS = 30


def is_empty(library: Library) -> bool:
    """Whether a server must build first: nothing was ever installed, or all was removed."""
    try:
        return not library.sources().sources
    except NoIndex:
        return True


@contextmanager
def kept_warm(library: Library) -> Iterator[None]:
    """Searches go by keyword until the embedding of a generation is done."""
    stop = threading.Event()

    def follow() -> None:
        warmed = None
        while not stop.is_set():
            try:
                generation, engine = library.ask(lambda s: (s.generation, s.engine))
                if generation != warmed:
                    warmed = generation
                    engine.start_semantic()
            except NoIndex:
                pass
            except RefserverError:
                # Requests report the cause. If it is a failed rebuild, do not repeat it at once.
                stop.wait(0 if warmed else _RETRY_SECONDS)
            stop.wait(_POLL_SECONDS)

    threading.Thread(target=follow, daemon=True, name="refserver-warming").start()
    try:
        yield
    finally:
        stop.set()
