import pytest

from refserver.convert.added import convert


@pytest.fixture
def notes():
    return []


@pytest.fixture
def add(tmp_path, notes):
    """Writes files into the folder `guide` and converts it, or one path inside it."""

    def run(files, inside="", name=None):
        for file, content in files.items():
            path = tmp_path / "guide" / file
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return convert(
            str(tmp_path / "guide" / inside), name=name, python=None, notify=notes.append
        )

    return run
