"""The commands that read the manuals."""

import sys
from collections.abc import Sequence
from dataclasses import asdict

import click

from refserver import limits
from refserver.cli.common import (
    TAKES_DASHED_TEXT,
    emit,
    emit_json,
    json_option,
    no_semantic_option,
    open_library,
    tell,
    version_option,
)
from refserver.errors import BadInput, NotFound


@click.command(context_settings=TAKES_DASHED_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--source", "sources", multiple=True, help="Only this source; repeatable.")
@click.option("--kind", "kinds", multiple=True, help="Only this kind; repeatable.")
@version_option
@click.option("--limit", default=limits.DEFAULT_HITS, help="How many hits.")
@click.option("--offset", default=0, help="How many hits to skip.")
@no_semantic_option
@json_option
def search(
    query: Sequence[str],
    sources: Sequence[str],
    kinds: Sequence[str],
    version: str | None,
    limit: int,
    offset: int,
    no_semantic: bool,
    as_json: bool,
) -> None:
    """Find the sections that answer a query.

    QUERY is a name, a pasted statement or message, or a question.
    """
    _refuse_slips(query)
    found = open_library(semantic=not no_semantic).search(
        " ".join(query), sources=sources, version=version, kinds=kinds, limit=limit, offset=offset
    )
    emit(found, as_json)
    if not found.results:
        sys.exit(NotFound.exit_code)


def _refuse_slips(words: Sequence[str]) -> None:
    """An unknown option may open a query. After other words, `--limt 3` is a slip."""
    for word in words[1:]:
        if word.startswith("--") and " " not in word:
            raise BadInput(f"search has no option {word[:80]}; quote a query that holds one.")


@click.command(context_settings=TAKES_DASHED_TEXT)
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
@click.option("--part", "parts", multiple=True, help="Only this part; repeatable.")
@version_option
@click.option("--max-tokens", default=limits.DEFAULT_TOKENS, help="The budget for all the names.")
@click.option("--offset", default=0, help="Go on from where a reply was cut.")
@click.option("--expand", is_flag=True, help="Append the structs and enums that it uses.")
@click.option("--links", is_flag=True, help="Keep the links whose text is their target's name.")
@json_option
def show(
    names: Sequence[str],
    parts: Sequence[str],
    version: str | None,
    max_tokens: int,
    offset: int,
    expand: bool,
    links: bool,
    as_json: bool,
) -> None:
    """Read sections, or parts of them.

    NAME is an id, a symbol, a section number or an NVIDIA URL.
    """
    read = open_library().read_several(
        names,
        parts=parts,
        version=version,
        max_tokens=max_tokens,
        offset=offset,
        expand=expand,
        links=links or as_json,
    )
    if as_json and len(names) > 1:
        emit_json([asdict(section) for section in read.sections])
    elif as_json and read.sections:
        emit(read.sections[0], as_json)
    elif read.sections:
        print("\n\n".join(section.as_markdown() for section in read.sections))
    for miss in read.misses:
        tell(miss.as_markdown())
    if read.misses:
        # An option that no manual defines is more likely a slip than a name.
        slip = any(miss.name.startswith("--") for miss in read.misses)
        sys.exit((BadInput if slip else NotFound).exit_code)


@click.command()
@click.argument("name", required=False, metavar="[ID]")
@version_option
@click.option("--depth", default=1, help="How many levels.")
@json_option
def toc(name: str | None, version: str | None, depth: int, as_json: bool) -> None:
    """List the contents of a source or a section."""
    emit(open_library().toc(name, version=version, depth=depth), as_json)


@click.command()
@version_option
@json_option
def sources(version: str | None, as_json: bool) -> None:
    """List the installed sources and versions."""
    emit(open_library().sources(version=version), as_json)


@click.command()
@click.argument("subject", required=False, metavar="[SOURCE_OR_ID]")
@click.option("--source", help="The source to compare.")
@click.option("--id", "name", help="Show this section's change.")
@click.option("--from", "old", metavar="X.Y", help="By default the version before --to.")
@click.option("--to", "new", metavar="X.Y", help="By default the newest version.")
@json_option
def diff(
    subject: str | None,
    source: str | None,
    name: str | None,
    old: str | None,
    new: str | None,
    as_json: bool,
) -> None:
    """Compare two installed versions."""
    library = open_library()
    if subject in {row.name for row in library.sources().sources}:
        source = subject
    elif subject:
        name = subject
    emit(library.diff(source, from_version=old, to_version=new, name=name), as_json)
