"""What the commands share: their common options, the library and printing."""

import json
import sys
from dataclasses import asdict
from typing import Any, cast

import click

from refserver.library import Library
from refserver.model import Reply
from refserver.store.home import Home, find_home

json_option = click.option("--json", "as_json", is_flag=True, help="Print the route's JSON.")
version_option = click.option(
    "--version", metavar="X.Y", help="An installed version; by default the newest."
)
no_semantic_option = click.option(
    "--no-semantic",
    is_flag=True,
    envvar="REFSERVER_NO_SEMANTIC",
    help="Leave search by meaning out.",
)
mirror_option = click.option(
    "--mirror", envvar="REFSERVER_MIRROR", metavar="URL_OR_DIR", help="Stands in for NVIDIA's site."
)
offline_option = click.option(
    "--offline", is_flag=True, envvar="REFSERVER_OFFLINE", help="Open no connection."
)
# A query or a name may be an option of NVIDIA's tools, such as --leak-check.
TAKES_DASHED_TEXT = {"ignore_unknown_options": True}


def chosen_home() -> Home:
    return find_home(click.get_current_context().find_root().params["home"])


def open_library(*, semantic: bool = True) -> Library:
    return Library(chosen_home().path, semantic=semantic, notify=tell)


def tell(message: str) -> None:
    """Progress and warnings go to stderr, so that stdout is only the answer."""
    print(message, file=sys.stderr, flush=True)


def emit(reply: Reply, as_json: bool) -> None:
    if as_json:
        emit_json(asdict(cast(Any, reply)))
    else:
        print(reply.as_markdown())


def emit_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False))
