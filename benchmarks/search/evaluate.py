"""How often the right section comes first, and in the top five, beside other engines.

Usage: python -m benchmarks.search.evaluate [--check] [--no-peers] [SET...]

It searches the home in REFSERVER_HOME. With --check it exits 1 when a figure is below its floor.
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.search.peers import Search, all_peers
from benchmarks.search.queries import KINDS, Labelled, Score, load, score
from refserver import Library
from refserver.errors import RefserverError
from refserver.store.catalogue import Naming

WITH_MEANING, BY_KEYWORD = "refserver", "refserver, keyword only"
HELD_OUT = "held-out"
# On the held-out queries: the least share answered first, and in the top five
_NAME_FLOORS = dict.fromkeys(("named", "pasted", "sloppy"), (0.95, 0.95))
FLOORS = {
    WITH_MEANING: {"all": (0.90, 0.97), "question": (0.81, 0.94), **_NAME_FLOORS},
    BY_KEYWORD: {"all": (0.89, 0.96), "question": (0.80, 0.93), **_NAME_FLOORS},
}
# For a home that lacks a manual, where fewer queries count and each weighs more
PARTIAL_FLOORS = {WITH_MEANING: {"all": (0.80, 0.95)}, BY_KEYWORD: {"all": (0.70, 0.87)}}


def searching(library: Library) -> Search:
    return lambda q: [(hit.id.partition("/")[2], hit.part) for hit in library.search(q).results]


def answerable(library: Library, queries: list[Labelled]) -> list[Labelled]:
    """The queries with an installed answer. For peers, which know no parts, its section will do."""
    catalogue = library.ask(lambda snapshot: snapshot.catalogue)
    editions, found = catalogue.scope(), []
    for query in queries:
        sections = {
            place.entry.name
            for name in query.accept
            for naming in (Naming.NAME, Naming.SYMBOL)
            for place in catalogue.places(name, naming, editions)
        }
        found += [replace(query, sections=frozenset(sections))] if sections else []
    return found


def below_floors(
    engine: str, scores: dict[str, Score], least: dict[str, tuple[float, float]]
) -> list[str]:
    return [
        f"{engine}, {kind}: {what} is {value:.3f}, below {floor}"
        for kind, floors in least.items()
        if (own := scores.get(kind))
        for what, value, floor in zip(
            ("first", "top 5"), (own.first, own.top_five), floors, strict=True
        )
        if value < floor
    ]


def print_table(title: str, rows: dict[str, dict[str, Score]]) -> None:
    sample = next(iter(rows.values()))
    kinds = [kind for kind in ("all", *KINDS) if kind in sample]
    print(f"\n{title}, first / in the top 5\n")
    print("| Engine |", " | ".join(f"{kind} ({sample[kind].count})" for kind in kinds), "|")
    print("|---" * (len(kinds) + 1) + "|")
    for engine, scores in rows.items():
        cells = (f"{scores[kind].first:.2f} / {scores[kind].top_five:.2f}" for kind in kinds)
        print(f"| {engine} |", " | ".join(cells), "|")


def own_engines() -> dict[str, Search]:
    engines = {BY_KEYWORD: searching(Library(semantic=False))}
    library = Library()
    try:
        engine = library.ask(lambda snapshot: snapshot.engine)
        engine.start_semantic()
    except RefserverError as error:
        print(f"Search by meaning is left out. {error.detail}", file=sys.stderr)
        return engines
    return {WITH_MEANING: searching(library), **engines} if engine.semantic else engines


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=[HELD_OUT], help="files here, without .jsonl")
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    library, failures = Library(semantic=False), []
    sets = {name: load(name) for name in [*arguments.sets, *[HELD_OUT] * arguments.check]}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        peers = {} if arguments.no_peers else all_peers(library, Path(scratch))
        own = own_engines()
        for name, every in sets.items():
            queries = answerable(library, every)
            if not queries:
                failures.append(f"no query of {name} has an installed answer")
                continue
            rows = {engine: score(queries, search) for engine, search in own.items()}
            lenient = [replace(query, accept=query.accept | query.sections) for query in queries]
            rows |= {engine: score(lenient, search) for engine, search in peers.items()}
            print_table(f"{name}: {len(queries)} of {len(every)} have an installed answer", rows)
            if name == HELD_OUT:
                floors = FLOORS if len(queries) > 0.95 * len(every) else PARTIAL_FLOORS
                for engine in own:
                    failures += below_floors(engine, rows[engine], floors[engine])
    for failure in failures:
        print(f"Failed: {failure}.", file=sys.stderr)
    return 1 if failures and arguments.check else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except RefserverError as error:
        sys.exit(error.detail)
