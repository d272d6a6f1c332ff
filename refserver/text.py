"""Turn the bytes of a user's file into text, however an editor or a shell saved it."""

import codecs
import re

# UTF-32 comes first: its little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SAMPLE = 8192
_META_CHARSET = re.compile(rb"""<meta\s[^<>]*?charset\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE)
_MHTML = re.compile(rb"(?i)(?:[\w-]+:.*\n(?:[ \t].*\n)*+)*?content-type: *multipart/related")
# Labels that browsers read as a superset, or that cannot be true of a page whose markup is ASCII
_READ_AS = {"ascii": "", "iso8859-1": "", "gb2312": "gb18030", "gbk": "gb18030", "euc_kr": "cp949"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {
    0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)
}


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or Windows-1252, with or without a byte order mark. Lines end in LF."""
    return _decode(data, "")


def decode_html(data: bytes, charset: str = "") -> str:
    """As `decode`, but a page that is not Unicode is read in the server's or its own charset.

    A browser's single-file archive gives the page that it holds.
    """
    data, charset = _unpacked(data) or (data, charset)
    declared = _META_CHARSET.search(data, 0, _SAMPLE)
    return _decode(data, _codec(charset) or _codec(declared[1].decode() if declared else ""))


def _unpacked(data: bytes) -> tuple[bytes, str] | None:
    """The page and its charset, from MHTML or Safari's web archive. A damaged one is empty."""
    if data.startswith(b"bplist00"):
        import plistlib

        try:
            page = plistlib.loads(data)["WebMainResource"]
            return bytes(memoryview(page["WebResourceData"])), ""
        except (ValueError, LookupError, TypeError, RecursionError):
            return b"", ""
    if not _MHTML.match(data, 0, _SAMPLE):
        return None
    import email

    try:
        parts = list(email.message_from_bytes(data).walk())
    except RecursionError:
        return b"", ""
    for part in parts:
        if part.get_content_type() == "text/html":
            html = part.get_payload(decode=True)
            return html if isinstance(html, bytes) else b"", part.get_content_charset("")
    return b"", ""


def _decode(data: bytes, declared: str) -> str:
    marked = next((codec for mark, codec in _MARKS if data.startswith(mark)), "")
    if codec := marked or _unmarked_utf16(data[:_SAMPLE]):
        text = data.decode(codec, "replace")
    else:
        try:
            text = data.decode("utf-8")
        except UnicodeDecodeError:
            text = data.decode(declared, "replace") if declared else _legacy(data)
    text = text.lstrip("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _unmarked_utf16(sample: bytes) -> str:
    """Spaces and line ends put a zero byte on one side of their pair, in any script."""
    sample = sample.rstrip(b"\0") if len(sample) > 2 else sample  # a C string's end is no sign
    little, big = sample[1::2].count(0), sample[::2].count(0)
    if max(little, big) * 50 < len(sample) // 2 or min(little, big) * 2 >= max(little, big):
        return ""
    return "utf-16-le" if little > big else "utf-16-be"


def _legacy(data: bytes) -> str:
    """Windows-1252, keeping the UTF-8 of a file that two editors have written to."""
    mixed = data.decode("utf-8", "surrogateescape")
    stray = len(_UNDECODED.findall(mixed))
    valid = len(mixed) - len(mixed.encode("ascii", "ignore")) - stray
    if valid < stray:
        mixed = data.decode("ascii", "surrogateescape")
    return mixed.translate(_WINDOWS_1252)


def _codec(label: str) -> str:
    try:
        name = codecs.lookup(label).name
        readable = b"<a \\x>\xff".decode(name, "replace").startswith("<a \\x>")
    except (LookupError, ValueError):
        return ""
    return _READ_AS.get(name, name) if readable and not name.startswith("utf") else ""
