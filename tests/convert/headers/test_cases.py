import re
from pathlib import Path

import pytest

from refserver.convert.headers import convert
from refserver.errors import BadInput, ConversionError, FetchError

CASES = re.findall(
    r"(?ms)^=== (.*?)\n(.*?)^--- (\w+)\n(.*?)(?=^=== |\Z)",
    Path(__file__).with_name("cases.txt").read_text(encoding="utf-8"),
)


@pytest.mark.parametrize(("title", "header", "name", "expected"), CASES, ids=[c[0] for c in CASES])
def test_case(convert_driver, title, header, name, expected):
    assert convert_driver(header)[name].markdown == expected.strip()


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("latin-1"),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "latin-1"],
)
def test_encodings_and_line_ends_change_nothing(convert_driver, encode):
    header = "/** Café, 5 µs */\n#define CU_CAFE \\\n 1\n" + "".join(case[1] for case in CASES)
    clean = convert_driver(header)
    assert clean["CU_CAFE"].markdown.startswith("Café, 5 µs")
    assert convert_driver(header, encode) == clean


def test_spellings_follow_the_defines_of_both_builds(convert_driver):
    sections = convert_driver("""
        #ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
        #define __PTSZ(api) api ## _ptsz
        #else
        #define __PTSZ(api) api
        #endif
        #define cuPour __PTSZ(cuPour_v3)
        #define cuWait_v2 __PTSZ(cuWait_v2)
        /** Pours */ int cuPour(void);
        /** Waits */ int cuWait(void);
        /** Waits longer */ int cuWait_v2(void);
        typedef enum CUcup_enum { CU_TEA } CUcup_v1;
        typedef struct { int a; } CUlid_v1;
        typedef struct { int b; } CUlid_v2;
        typedef CUlid_v1 CUlid;
        #define CU_CHAI CU_TEA
    """)
    assert set(sections["cuPour"].aliases) == {"cuPour_v3", "cuPour_v3_ptsz"}
    assert not sections["cuWait"].aliases
    assert set(sections["cuWait_v2"].aliases) == {"cuWait_v2_ptsz"}
    assert sections["CUcup_v1"].aliases["CU_CHAI"] == "CU_TEA"
    assert "CUlid" in sections["CUlid_v1"].aliases
    assert not sections["CUlid_v2"].aliases
    assert not {"CU_CHAI", "CUlid"} & set(sections)


def test_only_the_public_api_is_kept(convert_driver):
    sections = convert_driver("""
        /** \\cond hidden */
        /** Hidden */ int cuHidden(void);
        /** \\endcond */
        #if defined(__CUDA_API_VERSION_INTERNAL)
        /** Legacy */ int cuLegacy(void);
        #endif
        int cuUndocumented(void);
        /** A guarded type */
        #ifndef CU_GUARD
        #define CU_GUARD
        typedef int CUguarded;
        #endif
        /** @} */
        typedef int CUoutside;
    """)
    assert [name for name, each in sections.items() if each.parent == "CUDA_DEMO"] == ["CUguarded"]
    assert sections["CUguarded"].markdown.startswith("A guarded type")
    assert "CUoutside" not in sections


def test_modules_and_addresses(convert_driver):
    sections = convert_driver("""
        /** \\defgroup CUDA_DEMO_DEPRECATED Old [DEPRECATED]
         * @{ */
        /** Old */ int cuOld(void);
        /** \\ingroup CUDA_DEMO
         * New */ int cuNew(void);
        /** @} */
        /** A tray */ struct CU_tray { int a; };
        /** \\defgroup CUDA_ABSENT Absent */
    """)
    parents = {name: each.parent for name, each in sections.items()}
    assert parents == {
        "modules": "",
        "CUDA_DEMO": "modules",
        "cuNew": "CUDA_DEMO",
        "CUDA_DEMO_DEPRECATED": "CUDA_DEMO",
        "cuOld": "CUDA_DEMO_DEPRECATED",
        "data-structures": "",
        "CU_tray": "data-structures",
    }
    assert sections["cuOld"].deprecated and not sections["cuNew"].deprecated
    folder = "https://docs.nvidia.com/cuda/cuda-driver-api/cuda_driver_api/"
    assert sections["cuNew"].source_url == f"{folder}group__CUDA__DEMO.html#:~:text=cuNew"
    assert sections["CU_tray"].source_url == f"{folder}structCU__tray.html"


def test_an_older_release_links_to_its_archive(tmp_path):
    (tmp_path / "cuda.h").write_text("#define CUDA_VERSION 12090\n", encoding="utf-8")
    manual = convert("cuda-driver-docs", [tmp_path])
    assert (manual.version, manual.origin) == ("12.9", "headers")
    assert manual.url == "https://docs.nvidia.com/cuda/archive/12.9.0/cuda-driver-api/"


def test_wrong_folders_and_sources_are_refused(tmp_path):
    (tmp_path / "cuda.h").write_text("int main(void);\n", encoding="utf-8")
    with pytest.raises(ConversionError, match="does not define CUDA_VERSION"):
        convert("cuda-driver-docs", [tmp_path])
    with pytest.raises(FetchError, match=r"needs cuda_runtime_api\.h"):
        convert("cuda-runtime-docs", [tmp_path])
    with pytest.raises(BadInput, match="ptx-isa"):
        convert("ptx-isa", [tmp_path])
