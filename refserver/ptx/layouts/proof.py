"""Says which forms ran on a GPU with the formulas that are served now."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from refserver.ptx.layouts.forms import Form
from refserver.ptx.layouts.fragments import ROW_ADDRESS
from refserver.ptx.layouts.swizzles import Swizzle

RESULTS = Path(__file__).with_name("probe_results.json")


def fingerprint(form: Form | Swizzle) -> str:
    """Covers all of a form's operands, because the probe of one relies on the others."""
    if isinstance(form, Swizzle):
        claims: list[object] = [form.offset]
    else:
        claims = [[name, vars(own.layout), own.packing] for name, own in form.fragments.items()]
        if None in form.fragments:
            claims.append(ROW_ADDRESS)
    return hashlib.sha256(json.dumps(claims, sort_keys=True).encode()).hexdigest()[:12]


@cache
def recorded() -> dict[str, Any]:
    results: dict[str, Any] = json.loads(RESULTS.read_text(encoding="utf-8"))
    return results


def verified_on(forms: Iterable[Form | Swizzle]) -> str | None:
    """The GPU's name, if every one of the forms passed its probe there."""
    results = recorded()
    for form in forms:
        if results["passed"].get(form.spelling, {}).get("formulas") != fingerprint(form):
            return None
    return str(results["gpu"])
