"""Runs every probe and writes the results that `verified_on` rests on."""

import argparse
import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from probes.gpu import Gpu, ProbeError, ptxas
from probes.verdict import Disproved, prove
from refserver.ptx.layouts.forms import Form, all_forms
from refserver.ptx.layouts.swizzles import SWIZZLES, Swizzle

_gpu = cache(Gpu)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m probes", description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON file to write")
    parser.add_argument("--only", default="", help="probe only spellings that start with this")
    parser.add_argument("--jobs", type=int, default=min(12, os.cpu_count() or 1))
    arguments = parser.parse_args()
    every: list[Form | Swizzle] = [*all_forms(), *SWIZZLES]
    forms = [form for form in every if form.spelling.startswith(arguments.only)]
    if not forms:
        parser.error(f"no form's spelling starts with {arguments.only}")
    if not arguments.output.parent.is_dir():
        parser.error(f"there is no folder {arguments.output.parent}")
    try:
        header = {"gpu": _gpu().name, "ptxas": ptxas("--version").split(", V")[-1].split()[0]}
    except ProbeError as error:
        print(error, file=sys.stderr)
        return 3
    passed = _probe_all(forms, max(1, arguments.jobs))
    arguments.output.write_text(_as_json(header, passed), encoding="utf-8")
    rejected = sum(record["rejected"] for record in passed.values())
    print(
        f"{len(passed)} of {len(forms)} forms passed on {header['gpu']}, "
        f"and their probes rejected all {rejected} permuted formulas."
    )
    return 0 if len(passed) == len(forms) else 1


def _probe_all(forms: list[Form | Swizzle], jobs: int) -> dict[str, Any]:
    # A forked process cannot use its parent's CUDA context.
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn")) as pool:
        records = pool.map(_probe, forms, chunksize=4)
        return {form.spelling: own for form, own in zip(forms, records, strict=True) if own}


def _probe(form: Form | Swizzle) -> dict[str, str | int] | None:
    try:
        return prove(form, _gpu().run)
    except (Disproved, ProbeError) as error:
        print(f"{form.spelling}: {error}", file=sys.stderr)
        return None


def _as_json(header: dict[str, str], passed: dict[str, Any]) -> str:
    """One line for each form, so that a change reads well in a diff."""
    lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(own)}" for name, own in passed.items())
    return f'{json.dumps(header)[:-1]}, "passed": {{\n{lines}\n}}}}\n'
