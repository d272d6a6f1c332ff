"""The names of NVIDIA's sources, and the groups that they are built in."""

from refserver.sources.manuals import MANUALS

PTX = "ptx-isa"
DRIVER = "cuda-driver-docs"
RUNTIME = "cuda-runtime-docs"
WRAPPERS = "cuda-ptx"

HEADER_SOURCES = (DRIVER, RUNTIME, WRAPPERS)
DEFAULT_SOURCES = (PTX, *HEADER_SOURCES)
NVIDIA_SOURCES = tuple(dict.fromkeys((*DEFAULT_SOURCES, *MANUALS)))
