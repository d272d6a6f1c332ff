"""The MCP tools. Their docstrings are what an agent reads, so each word counts."""

from collections.abc import Callable
from typing import Annotated

from pydantic import Field

from refserver import limits
from refserver.errors import NotFound
from refserver.library import Library
from refserver.model import Reply

Version = Annotated[str | None, Field(description="major.minor; default newest")]
# Agents send one string as often as a list of one.
Names = list[str] | str
Targets = Annotated[Names | None, Field(description="sm_90a, H100…; default all")]


def _listed(names: Names | None) -> list[str]:
    return [names] if isinstance(names, str) else names or []


def create_tools(library: Library) -> list[Callable[..., Reply]]:
    def search(
        query: str,
        source: Annotated[Names | None, Field(description="e.g. ptx-isa, cuda-driver-docs")] = None,
        version: Version = None,
        kind: Annotated[Names | None, Field(description="e.g. instruction, function")] = None,
        limit: int = limits.DEFAULT_HITS,
        offset: int = 0,
    ) -> Reply:
        """Find sections of the PTX ISA and CUDA manuals by name, pasted code or question.
        Returns ids for `read`."""
        return library.search(
            query,
            sources=_listed(source),
            version=version,
            kinds=_listed(kind),
            limit=limit,
            offset=offset,
        )

    def read(
        names: Annotated[Names, Field(description="ids, symbols, section numbers or NVIDIA URLs")],
        part: Annotated[Names | None, Field(description="e.g. syntax, parameters")] = None,
        version: Version = None,
        max_tokens: Annotated[int, Field(description="for all names")] = limits.DEFAULT_TOKENS,
        offset: Annotated[int, Field(description="from a cut reply")] = 0,
        expand: Annotated[bool, Field(description="append the structs and enums used")] = False,
    ) -> Reply:
        """Read sections, or only some parts. A known symbol (cp.async.bulk, cuMemAlloc,
        CUDA_ERROR_INVALID_PTX) needs no search first."""
        found = library.read_several(
            _listed(names),
            parts=_listed(part),
            version=version,
            max_tokens=max_tokens,
            offset=offset,
            expand=expand,
            links=False,
        )
        if not found.sections:
            raise NotFound(found.as_markdown())
        return found

    def toc(id: str | None = None, version: Version = None, depth: int = 1) -> Reply:
        """List the subsections of a source or section; without id, the installed manuals."""
        return library.toc(id, version=version, depth=depth)

    def explain(text: str, target: Targets = None, version: Version = None) -> Reply:
        """Explain a pasted PTX statement, CUDA error (name, number or message), or ptxas or
        linker message."""
        return library.explain(text, targets=_listed(target), version=version)

    def supports(statement: str, target: Targets = None, version: Version = None) -> Reply:
        """Say on which GPUs a PTX statement or inline asm exists (yes, no or unknown), and from
        which PTX version."""
        return library.supports(statement, targets=_listed(target), version=version)

    def layout(
        instruction: Annotated[str, Field(description="e.g. mma.m16n8k16.f16, swizzle.128B")],
        operand: Annotated[str | None, Field(description="A, B, C or D")] = None,
        thread: int | None = None,
        row: int | None = None,
        col: int | None = None,
    ) -> Reply:
        """Give the C formula for which thread holds which matrix element in mma, wgmma, ldmatrix
        or stmatrix, or for a shared-memory swizzle."""
        return library.layout(instruction, operand, thread=thread, row=row, col=col)

    return [search, read, toc, explain, supports, layout]
