"""Convert the PTX ISA into references/ptx-isa/. See `build-index` for options."""

import sys

from refserver.cli.app import run

if __name__ == "__main__":
    sys.exit(run(["build-index", "ptx-isa", *sys.argv[1:]]))
