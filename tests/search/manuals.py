"""Manuals in our own words, with enough of NVIDIA's names to try each kind of query."""

from refserver.convert.api.definition import Definition, Member, to_sections
from refserver.model import Manual, Section

PTX_URL = "https://docs.nvidia.com/cuda/parallel-thread-execution/"
PAGE = f"{PTX_URL}index.html"
FILLER = "Nothing of note happens in this sentence. " * 12


def instruction(name, symbol, brief, syntax, description="It does just that.", number=""):
    markdown = (
        f"{brief}\n\n## Syntax\n\n```ptx\n{syntax}\n```\n\n## Description\n\n{description}\n\n"
        "## Target ISA Notes\n\nNeeds `sm_90` or a later target."
    )
    title, url = f"Instructions: {symbol}", f"{PAGE}#{name}"
    return Section(name, title, "instruction", markdown, number, "", url, symbols={symbol: ""})


def prose(name, title, markdown, kind="section"):
    return Section(name, title, kind, markdown)


PTX = Manual(
    "ptx-isa",
    "PTX ISA",
    "9.2",
    "html",
    [
        instruction(
            "add-int", "add", "Sums integers.", "add.type d, a, b;\n.type = { .s32, .u32 };"
        ),
        instruction("add-half", "add", "Sums halves.", "add.f16 d, a, b;\nadd.f16x2 d, a, b;"),
        instruction("move", "mov", "Sets a register.", "mov.b64 d, a;"),
        instruction("move-packed", "mov", "Packs or unpacks a vector.", "mov.b64 d, a;"),
        instruction("load", "ld", "Reads memory.", "ld{.global}{.v4}{.L2::128B}.f32 d, [a];"),
        instruction("load-nc", "ld.global.nc", "Reads fixed data.", "ld.global.nc.f32 d, [a];"),
        instruction("copy", "cp.async", "Starts a small copy.", "cp.async.ca [d], [a], n;"),
        instruction(
            "bulk-copy",
            "cp.async.bulk",
            "Starts a large copy.",
            "cp.async.bulk.global [d], [a], size;",
            f"{FILLER}Both addresses are **aligned** to `16` bytes. {FILLER}",
            "9.7.4",
        ),
        instruction("try", "mbarrier.try_wait", "Tests a phase.", "mbarrier.try_wait{.parity} p;"),
        instruction("load-matrix", "ldmatrix", "Reads a matrix.", "ldmatrix.sync.aligned r, [p];"),
        Section(
            "lane", "Registers: %laneid", "register", "A lane's number.", symbols={"%laneid": ""}
        ),
        prose("advice", "Advice", "Use cp.async.bulk, for cp.async.bulk is quick. Wait in order."),
        prose("more-advice", "More advice", "In order to wait, spin."),
        prose("news", "News", "Brings a quaint gadget.", "release-note"),
        prose("gadgets", "Odds and ends", "Brings a quaint gadget."),
        prose("tensor-memory", "Tensor Memory", "Rows and columns on the chip."),
    ],
    PTX_URL,
)
ERRORS = [Member("CUDA_SUCCESS", "Fine.", "0"), Member("CUDA_ERROR_ILLEGAL_ADDRESS", "Bad.", "700")]
DRIVER = Manual(
    "cuda-driver-docs",
    "Driver",
    "13.0",
    "html",
    to_sections(
        [
            Definition("cuMemAlloc", "function", "", "", brief="Sets memory aside."),
            Definition("cuMemAllocHost", "function", "", "", brief="Like cuMemAlloc, for the CPU."),
            Definition("cuCtxSetCurrent", "function", "", "", brief="Binds a context."),
            Definition("cuStreamSynchronize", "function", "", "", brief="Waits for a stream."),
            Definition("CUresult", "enum", "", "", enumerators=ERRORS),
        ]
    ),
)
WRAPPERS = Manual(
    "cuda-ptx",
    "Wrappers",
    "13.0",
    "headers",
    [
        Section(
            "cp_async_bulk",
            "cuda::ptx::cp_async_bulk",
            "wrapper",
            "Wraps [cp.async.bulk](symbol:cp.async.bulk) in a handsome template.",
            symbols={"cuda::ptx::cp_async_bulk": ""},
            aliases={"cp.async.bulk": "", "cp_async_bulk": ""},
        )
    ],
)
GUIDE = Manual(
    "guide",
    "A guide",
    "1",
    "added",
    [
        prose("chinese", "优化", "使用共享内存可以减少访存延迟。" * 30),
        prose("japanese", "最適化", "レジスタの使用量を減らします。"),
        prose("korean", "최적화", "커널에서 메모리를 정렬합니다."),
        prose("french", "Mémoire", "La mémoire partagée du café."),
    ],
)
MANUALS = [PTX, DRIVER, WRAPPERS, GUIDE]


def names(results):
    return [hit.id.partition("/")[2] for hit in results.results]
