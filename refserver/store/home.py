"""The home folder: references, generations and the download cache."""

import os
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Home:
    path: Path

    @property
    def references(self) -> Path:
        return self.path / "references"

    @property
    def generations(self) -> Path:
        return self.path / "generations"

    @property
    def cache(self) -> Path:
        return self.path / "cache"


def find_home(chosen: str | os.PathLike[str] | None = None) -> Home:
    """Never the working directory: Whoosh unpickles, so a stranger's repository must not count."""
    folder = chosen or os.environ.get("REFSERVER_HOME")
    if folder:
        return Home(Path(folder).expanduser().resolve())
    checkout = Path(__file__).resolve().parents[2]
    if (checkout / "pyproject.toml").is_file() and (checkout / "scripts" / "convert").is_dir():
        return Home(checkout)
    from platformdirs import user_data_path

    return Home(user_data_path("refserver", appauthor=False))
