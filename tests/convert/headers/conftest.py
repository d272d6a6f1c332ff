import pytest

from refserver.convert.headers import convert


@pytest.fixture(scope="session")
def convert_driver(tmp_path_factory):
    """Converts the body of a cuda.h that is open in the module CUDA_DEMO; sections by name."""
    folder = tmp_path_factory.mktemp("include")

    def run(body, encode=str.encode):
        header = f"#define CUDA_VERSION 13040\n/** \\defgroup CUDA_DEMO Demo\n * @{{ */\n{body}\n"
        (folder / "cuda.h").write_bytes(encode(header))
        return {each.name: each for each in convert("cuda-driver-docs", [folder]).sections}

    return run
