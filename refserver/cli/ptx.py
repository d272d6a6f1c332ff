"""The commands that answer questions about PTX itself."""

import sys
from collections.abc import Sequence

import click

from refserver.cli.common import TAKES_DASHED_TEXT, emit, json_option, open_library, version_option
from refserver.errors import NotFound
from refserver.limits import DEFAULT_PLACES

_CHECK_FAILED = 1

target_option = click.option(
    "--target", "targets", multiple=True, help="sm_90a, 9.0, H100, Ampere…; repeatable."
)


@click.command(context_settings=TAKES_DASHED_TEXT)
@click.argument("text", nargs=-1, required=True)
@target_option
@version_option
@json_option
def explain(
    text: Sequence[str], targets: Sequence[str], version: str | None, as_json: bool
) -> None:
    """Explain a PTX statement, an error or a tool's message."""
    reply = open_library().explain(" ".join(text), targets=targets, version=version)
    emit(reply, as_json)
    if reply.kind == "search" and not reply.results:
        sys.exit(NotFound.exit_code)


@click.command()
@click.argument("statement", nargs=-1, required=True)
@target_option
@version_option
@json_option
def supports(
    statement: Sequence[str], targets: Sequence[str], version: str | None, as_json: bool
) -> None:
    """Say which GPUs have an instruction.

    STATEMENT is PTX, a name with qualifiers, or inline asm.
    """
    emit(open_library().supports(" ".join(statement), targets=targets, version=version), as_json)


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@target_option
@version_option
@click.option("--limit", default=DEFAULT_PLACES, help="How many places to list.")
@click.option("--offset", default=0, help="How many places to skip.")
@json_option
def check(
    paths: Sequence[str],
    targets: Sequence[str],
    version: str | None,
    limit: int,
    offset: int,
    as_json: bool,
) -> None:
    """Report the PTX in files that a target lacks.

    FILE is a .ptx file, a CUDA source or a folder of them.
    """
    report = open_library().check(
        paths, targets=targets, version=version, limit=limit, offset=offset
    )
    emit(report, as_json)
    if not report.ok:
        sys.exit(_CHECK_FAILED)


@click.command()
@click.argument("instruction")
@click.option("--operand", help="A, B, C or D.")
@click.option("--thread", type=int, help="The cells that this thread holds.")
@click.option("--row", type=int, help="The cells of this row.")
@click.option("--col", type=int, help="The cells of this column.")
@click.option("--cells", is_flag=True, help="List every cell.")
@version_option
@json_option
def layout(
    instruction: str,
    operand: str | None,
    thread: int | None,
    row: int | None,
    col: int | None,
    cells: bool,
    version: str | None,
    as_json: bool,
) -> None:
    """Say which thread holds which matrix element.

    INSTRUCTION is, for example, mma.m16n8k16.f16 or swizzle.128B.
    """
    reply = open_library().layout(
        instruction, operand, thread=thread, row=row, col=col, cells=cells, version=version
    )
    emit(reply, as_json)
