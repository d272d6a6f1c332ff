"""Settings that come from the environment."""

import os


def is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no", "off")


def offline() -> bool:
    return is_set("REFSERVER_OFFLINE")


def semantic() -> bool:
    return not is_set("REFSERVER_NO_SEMANTIC")


def mirror() -> str | None:
    return os.environ.get("REFSERVER_MIRROR") or None
