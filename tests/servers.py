"""A real `refserver serve` process on loopback."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress


def command(home, *arguments):
    return [sys.executable, "-m", "refserver", "--home", str(home), *map(str, arguments)]


@contextmanager
def serving(home, *options, prefix=()):
    """Yields the server's URL and its process."""
    arguments = [*prefix, *command(home, "serve", "--port", "0", *options)]
    process = subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True)
    log = threading.Thread(target=lambda: sys.stderr.writelines(process.stderr))
    try:
        said = ""
        while not (found := re.search(r"Serving on (\S+)/", said)):
            line = process.stderr.readline()
            assert line, f"the server stopped: {said}"
            said += line
        # A full pipe would stall the server, and its log explains a failure.
        log.start()
        yield found[1], process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL) if os.name == "posix" else process.kill()
        process.wait()
        if log.is_alive():
            log.join()
        process.stderr.close()
