"""Refuse a foreign Host or Origin, so that no web page can read a local server by DNS rebinding."""

from collections.abc import Collection, Sequence
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "::1"})


def admitted_hosts(listen_on: str, allowed: Sequence[str]) -> frozenset[str] | None:
    """None admits any Host: the server listens beyond loopback, and no names were given."""
    if not allowed and not _is_loopback(listen_on):
        return None
    return LOOPBACK_NAMES | {listen_on.lower(), *(_host_name(name) for name in allowed)} - {""}


class HostGuard:
    def __init__(self, app: ASGIApp, hosts: Collection[str] | None) -> None:
        self._app = app
        self._hosts = hosts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = None if scope["type"] == "lifespan" else self._refused(scope["headers"])
        if refused is None:
            await self._app(scope, receive, send)
            return
        detail = f"{refused} is not admitted; start the server with --allow-host to admit it."
        await JSONResponse({"detail": detail}, 403)(scope, receive, send)

    def _refused(self, headers: list[tuple[bytes, bytes]]) -> str | None:
        hosts = self._hosts
        if hosts is None:
            hosts = [
                _host_name(value.decode("latin-1")) for key, value in headers if key == b"host"
            ]
        for key, value in headers:
            if key in (b"host", b"origin"):
                text = value.decode("latin-1")
                if _host_name(text) not in hosts:
                    return f"The {key.decode().title()} {text[:100]!r}"
        return None


def _host_name(text: str) -> str:
    try:
        address = urlsplit(text if "://" in text else f"//{text}")
        return "" if "@" in text else address.hostname or ""
    except ValueError:
        return ""


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
