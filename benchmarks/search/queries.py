"""The labelled queries, and scoring a ranking against them."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

KINDS = ("question", "named", "pasted", "sloppy")

# A hit's section name and part
Hit = tuple[str, str | None]


@dataclass(frozen=True)
class Labelled:
    text: str
    kind: str
    accept: frozenset[str]
    # The sections that hold the accepted parts, once they are looked up
    sections: frozenset[str] = frozenset()

    def rank(self, hits: Iterable[Hit]) -> int | None:
        """The place of the first hit that answers, from 1."""
        return next((at for at, hit in enumerate(hits, 1) if not self.accept.isdisjoint(hit)), None)


@dataclass(frozen=True)
class Score:
    count: int
    first: float
    top_five: float


def load(name: str) -> list[Labelled]:
    lines = Path(__file__).with_name(f"{name}.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    return [Labelled(row["q"], row["kind"], frozenset(row["accept"])) for row in rows]


def score(queries: Sequence[Labelled], search: Callable[[str], list[Hit]]) -> dict[str, Score]:
    """For each kind of query that there is, and for "all"."""
    ranks = [(query.kind, query.rank(search(query.text)[:5])) for query in queries]
    groups = {
        kind: [rank for own, rank in ranks if kind in (own, "all")] for kind in (*KINDS, "all")
    }
    return {
        kind: Score(len(own), own.count(1) / len(own), 1 - own.count(None) / len(own))
        for kind, own in groups.items()
        if own
    }
