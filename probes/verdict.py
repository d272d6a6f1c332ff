"""Judges one form: its formulas must pass, and every permuted version must fail."""

from collections.abc import Callable

from probes.experiment import Experiment, transcript
from probes.permutations import wrong_claims
from probes.plans import Claim, experiments
from refserver.ptx.layouts.forms import Form
from refserver.ptx.layouts.proof import fingerprint
from refserver.ptx.layouts.swizzles import Swizzle

Run = Callable[[Experiment], bytes]


class Disproved(Exception):
    """The hardware disagrees with a formula, or the probe is too weak to tell."""


def prove(form: Form | Swizzle, run: Run) -> dict[str, str | int]:
    """The form's record for probe_results.json."""
    runs = [(experiment, run(experiment)) for experiment in experiments(Claim(form))]
    for number, (experiment, output) in enumerate(runs, 1):
        if output != experiment.expected.tobytes():
            raise Disproved(f"Experiment {number} of {len(runs)} gave other values than the CPU.")
    wrong = list(wrong_claims(form))
    for change, claim in wrong:
        if all(run(own) == own.expected.tobytes() for own in experiments(claim)):
            raise Disproved(f"The probe accepted a wrong formula ({change}).")
    return {"formulas": fingerprint(form), "transcript": transcript(runs), "rejected": len(wrong)}
