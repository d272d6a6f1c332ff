import shutil

import pytest

from refserver import BadInput, Library
from refserver.build.install import install
from refserver.build.own_sources import add_source
from tests.small_manuals import PTX


def notes(folder, text):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "guide.md").write_text(f"# Guide\n\n{text}\n", encoding="utf-8")
    return str(folder)


def test_a_source_is_updated_and_outlives_its_original(small_home, tmp_path):
    for text in ("First words.", "避免存储体冲突。"):
        add_source(small_home, notes(tmp_path / "tips", text), None, None, print)
    shutil.rmtree(tmp_path / "tips")
    install(small_home, [PTX], print)
    shutil.rmtree(small_home.generations)
    library = Library(small_home.path, semantic=False)
    assert library.read(library.search("存储体").results[0].id).markdown == "避免存储体冲突。"


def test_another_folder_of_the_same_name_does_not_replace_it(small_home, tmp_path):
    add_source(small_home, notes(tmp_path / "a" / "tips", "One."), None, None, print)
    with pytest.raises(BadInput, match="--name"):
        add_source(small_home, notes(tmp_path / "b" / "tips", "Two."), None, None, print)


def test_nvidias_names_are_taken(small_home, tmp_path):
    with pytest.raises(BadInput, match="one of NVIDIA's"):
        add_source(small_home, notes(tmp_path / "tips", "One."), "nvcc", None, print)
