"""A local reference server for NVIDIA's PTX ISA and CUDA manuals.

The names in `__all__` are the public Python surface; docs/python.md describes them. Every other
module may change in any release.
"""

from typing import TYPE_CHECKING

from refserver.errors import BadInput, NotFound, RefserverError

if TYPE_CHECKING:
    from refserver.library import Library

__version__ = "0.1.0"
__all__ = ["BadInput", "Library", "NotFound", "RefserverError", "__version__"]


def __getattr__(name: str) -> object:
    if name == "Library":
        from refserver.library import Library

        return Library
    raise AttributeError(f"module 'refserver' has no attribute {name!r}")
