"""The zip of XML parts that a Word file is. Names are matched without namespace, as Word has two sets of them."""

import io
import posixpath
import zipfile
import zlib
from typing import NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from jurat.common.errors import InputError

MAX_EXPANDED = 500_000_000
MAX_PART = 100_000_000
MAX_TAGS = 6_000_000

Element: TypeAlias = etree._Element

_OLE = b"\xd0\xcf\x11\xe0"


def kind(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str = "val") -> str:
    attributes = () if element is None else element.items()
    return next((str(value) for key, value in attributes if str(key).rpartition("}")[2] == name), "")


def child(element: Element | None, *path: str) -> Element | None:
    for name in path:
        element = None if element is None else next(element.iterchildren("{*}" + name), None)
    return element


class Link(NamedTuple):
    kind: str
    target: str
    """A part's name, or an address if it is `external`."""
    external: bool


class Package:
    def __init__(self, data: bytes, name: str) -> None:
        self._name = name
        if data.startswith(_OLE):
            raise InputError(f"{name}: encrypted, or in the old .doc format. Save it as .docx with no password.")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(data))
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            raise self.damaged("it is not a zip archive") from None
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._zip.infolist()}
        self._left = MAX_EXPANDED
        self._bytes: dict[str, bytes] = {}
        self._links: dict[str, dict[str, Link]] = {}

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self._name}: damaged, or not a Word document: {cause}")

    def has(self, part: str) -> bool:
        return part.lower() in self._entries

    def read(self, part: str) -> bytes:
        if not self.has(part):
            raise self.damaged(f"{part} is missing")
        entry = self._entries[part.lower()]
        if entry.filename not in self._bytes:
            self._left -= entry.file_size
            if entry.file_size > MAX_PART or self._left < 0:
                limits = f"{MAX_PART // 1_000_000} MB a part or {MAX_EXPANDED // 1_000_000} MB in all"
                raise InputError(f"{self._name}: it unzips past the limit of {limits}")
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise self.damaged(f"{part} is compressed in a way that Word doesn't use")
            try:
                with self._zip.open(entry) as file:
                    self._bytes[entry.filename] = file.read(entry.file_size + 1)  # a stated size may be false
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError):
                raise self.damaged(f"{part} can't be unzipped") from None
        return self._bytes[entry.filename]

    def xml(self, part: str) -> Element:
        if self.read(part).count(b"<") > MAX_TAGS:
            raise InputError(f"{self._name}: {part} is past the limit of {MAX_TAGS:,} XML tags")
        parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        try:
            root = etree.fromstring(self.read(part), parser)
        except etree.XMLSyntaxError as error:
            raise self.damaged(f"{part}: {error.msg}") from None
        if root.getroottree().docinfo.doctype:  # type: ignore[union-attr]
            raise self.damaged(f"{part} has a DOCTYPE")
        return root

    def links(self, part: str) -> dict[str, Link]:
        """A part's relationships by id. The package's own are those of the part with no name."""
        if part not in self._links:
            folder, base = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", base + ".rels")
            self._links[part] = {}
            for entry in self.xml(listing) if self.has(listing) else ():
                target, external = attribute(entry, "Target"), attribute(entry, "TargetMode") == "External"
                if not external:
                    target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
                link = Link(attribute(entry, "Type").rpartition("/")[2], target, external)
                self._links[part][attribute(entry, "Id")] = link
        return self._links[part]

    def related(self, part: str, link_kind: str) -> list[str]:
        return [link.target for link in self.links(part).values() if link.kind == link_kind and not link.external]
