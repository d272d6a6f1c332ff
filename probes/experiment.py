"""One kernel launch: what it is given, and what it must give back if the formulas are right."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]


@dataclass(frozen=True)
class Experiment:
    """Each array's first axis is the trial, which runs as one thread block."""

    ptx: str
    threads: int
    # Its registers thread by thread, or its shared memory, as the kernel leaves them
    expected: Bytes
    registers: Bytes = field(default_factory=lambda: np.zeros(0, np.uint8))
    memory: Bytes = field(default_factory=lambda: np.zeros(0, np.uint8))
    # If set, the kernel gets a tensor map over `memory`, with a swizzle of this many bytes
    tma_span: int = 0


def transcript(runs: Iterable[tuple[Experiment, bytes]]) -> str:
    """A digest of what the GPU ran, was given and gave back, which a test can replay."""
    digest = hashlib.sha256()
    for experiment, output in runs:
        digest.update(experiment.ptx.encode())
        digest.update(experiment.registers.tobytes() + experiment.memory.tobytes() + output)
    return digest.hexdigest()[:12]
