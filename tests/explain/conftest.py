"""A small PTX manual and two error lists of our own, worded in the ways that NVIDIA's are."""

import pytest

from refserver import Library
from refserver.build.install import install
from refserver.convert.api.definition import Definition, Member
from refserver.model import Manual, Section
from refserver.store.home import Home
from tests.small_manuals import DRIVER_URL, RUNTIME_URL, api

BLEND = """Mixes two colours.

## Syntax

```ptx
blend{.mode}{.rnd}{.soft}{.odd}{.ss}.type d, a, b{, cache-policy};
blend.thrice.type d, a, b, c;

.mode = { .over, .under };
.rnd = { .rn, .rz };
.ss = { .global };
.type = { .f32, .s32 };
```

## Description

Pours `a` onto `b` and leaves the mix in `d`.

The `.soft` qualifier must come with `.global`. `.odd` is supported only on Tuesdays.

For `.s32` instruction type, operand `b` specifies a whole number of drops.

The optional `.soft` qualifier indicates that edges are feathered.

The `.mode` qualifier selects which colour is on top. If `.over` is specified, the first wins.

The operand `cache-policy` specifies how long paint keeps.

- `sm_1x`: `blend.odd.f32` flushes the brush.

## PTX ISA Notes

Introduced in PTX ISA version 7.0.

## Target ISA Notes

Requires `sm_80` or higher."""
GLAZE = """Glazes a tile.

## Syntax

```ptx
glaze.hot d;
```

## PTX ISA Notes

Introduced in PTX ISA version 8.0.

## Target ISA Notes

Requires `sm_90a`."""
TARGET = """Names a target.

## PTX ISA Notes

Target string `sm_75` introduced in PTX ISA version 6.3.

Target string `sm_80` introduced in PTX ISA version 7.0.

Target string `sm_90` introduced in PTX ISA version 7.8.

Target string `sm_90a` introduced in PTX ISA version 8.0."""
HISTORY = """| Version | CUDA Release |
|---|---|
| PTX ISA 7.0 | CUDA 11.0, driver r445 |
| PTX ISA 7.8 | CUDA 11.8, driver r520 |
| PTX ISA 8.0 | CUDA 12.0, driver r525 |"""
ROUNDING = "| Modifier | Description |\n|---|---|\n| `.rn` | goes to the closest |"
TYPES = "| Kind | Names |\n|---|---|\n| Whole | `.s32` |\n| Real | `.f32`, `.f64` |"
SECTIONS = [
    Section("blend", "blend", "instruction", BLEND, symbols={"blend": ""}),
    Section("glaze", "glaze", "instruction", GLAZE, symbols={"glaze": ""}),
    Section("target", ".target", "directive", TARGET, symbols={".target": ""}),
    Section("history", "History", "release-note", HISTORY),
    Section("rounding-modifiers", "Rounding", "section", ROUNDING),
    Section("fundamental-types", "Types", "section", TYPES),
]
RUNTIME_CODES = [
    Member("cudaErrorMemoryAllocation", "No room was left.", "2"),
    Member("cudaErrorNotReady", "Still busy, which is not actually an error.", "600"),
    Member("cudaErrorAssert", "A check failed.", "710"),
    Member("cudaErrorBrandNew", "Only this manual has it.", "950"),
]
DRIVER_CODES = [Member("CUDA_ERROR_ASSERT", "Oops. The process must be restarted.", "710")]
APIS = [
    api(source, url, [Definition(name, "enum", "MEM", "", enumerators=codes), *more])
    for source, url, name, codes, *more in (
        ("cuda-runtime-docs", RUNTIME_URL, "cudaError", RUNTIME_CODES),
        (
            "cuda-driver-docs",
            DRIVER_URL,
            "CUresult",
            DRIVER_CODES,
            Definition("cuMemAlloc", "function", "MEM", "", brief="Takes memory."),
        ),
    )
]


def _library(folder, manuals):
    install(Home(folder), manuals, lambda message: None)
    return Library(folder, semantic=False)


@pytest.fixture(scope="session")
def explain(tmp_path_factory):
    ptx = Manual("ptx-isa", "PTX ISA", "8.0", "html", SECTIONS)
    return _library(tmp_path_factory.mktemp("explain"), [ptx, *APIS]).explain


@pytest.fixture(scope="session")
def explain_without_ptx(tmp_path_factory):
    return _library(tmp_path_factory.mktemp("no-ptx"), APIS).explain
