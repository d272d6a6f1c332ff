"""Convert the Driver API into references/cuda-driver-docs/. See `build-index` for options."""

import sys

from refserver.cli.app import run

if __name__ == "__main__":
    sys.exit(run(["build-index", "cuda-driver-docs", *sys.argv[1:]]))
