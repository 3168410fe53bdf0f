"""Which reader a file needs. Each is imported on use, with its libraries."""

from pathlib import PurePath

from jurat.artifact.document import Block, Document, Picture, check_length
from jurat.common.errors import InputError
from jurat.common.files import decode

_MARKUP = {
    "html": (".html", ".htm", ".xhtml"),
    "json": (".json",),
    "markdown": (".md", ".markdown", ".mdown", ".mdx", ".mkd", ".qmd", ".rmd"),
    "plain": (".rst", ".rest", ".txt", ".text", ".adoc", ""),
    "word": (".docx", ".docm", ".dotx"),
    "yaml": (".yaml", ".yml"),
}
_IMAGES = {".bmp", ".gif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
_OFFICE = {".doc", ".epub", ".odp", ".ods", ".odt", ".pages", ".ppt", ".pptx", ".rtf", ".vsdx", ".xls", ".xlsx"}
_WORDLESS = {
    *(".avif", ".emf", ".heic", ".ico", ".wmf"),
    *(".eot", ".otf", ".ttf", ".woff", ".woff2"),
    *(".a", ".class", ".dll", ".dylib", ".exe", ".o", ".pyc", ".so", ".wasm"),
}


class NothingToRead(InputError):
    """An error for a file that the user named. A file that was only found in a folder is listed as unread."""

    def __init__(self, name: str, cause: str, *, text: bool) -> None:
        super().__init__(f"{name}: {cause}")
        self.cause = cause
        self.text = text


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_image(name: str) -> bool:
    return _suffix(name) in _IMAGES


def markup_of(name: str) -> str | None:
    return next((markup for markup, suffixes in _MARKUP.items() if _suffix(name) in suffixes), None)


def read_file(data: bytes, name: str) -> Document:
    suffix = _suffix(name)
    if not data:
        raise NothingToRead(name, "the file is empty", text=False)
    if suffix in _IMAGES:
        text = f"[image: {PurePath(name).name}]"
        return Document(text, [Block(0)], [Picture(0, name, data)], has_lines=False)
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        from jurat.artifact import pdf

        return pdf.read(data, name)
    if markup_of(name) == "word":
        from jurat.artifact import word

        return word.read(data, name)
    if suffix in _OFFICE:
        raise NothingToRead(name, f"{suffix} files can't be read. Save it as PDF, .docx or text.", text=True)
    binary = NothingToRead(name, "a binary file of a kind that can't be read", text=suffix not in _WORDLESS)
    try:
        text = decode(data, name)
    except InputError:
        if b"\0" in data or suffix in _WORDLESS:
            raise binary from None
        raise
    if "\0" in text and suffix and markup_of(name):
        line = text.count("\n", 0, text.index("\0")) + 1
        raise NothingToRead(name, f"line {line} holds a NUL character, as a binary file does", text=True)
    if "\0" in text:
        raise binary
    return read_text(text, name)


def read_text(text: str, name: str) -> Document:
    if not text.strip():
        raise NothingToRead(name, "the file is blank", text=False)
    if _suffix(name) in (".json", ".jsonl", ".ndjson"):
        from jurat.artifact import conversation

        if transcript := conversation.read(text, name):
            return transcript
    match markup_of(name):
        case "html":
            from jurat.artifact.html import read
        case "markdown":
            from jurat.artifact.markdown import read
        case "yaml":
            from jurat.artifact.structured import read_yaml as read
        case "json":
            from jurat.artifact.structured import read_json as read
        case "plain":
            from jurat.artifact.plain import read
        case _:
            from jurat.artifact.plain import read_code as read
    check_length(len(text), name)
    document = read(text, name)
    if document.blank:
        cause = "the file has only front matter" if document.has_lines else "the page has no text"
        raise NothingToRead(name, cause, text=any(may_hold_text for _, may_hold_text in document.unread))
    return document
