"""Builds Word documents."""

import io
import zipfile

OFFICE = "http://schemas.openxmlformats.org"


NAMESPACES = (
    f'xmlns="{OFFICE}/wordprocessingml/2006/main" xmlns:w="{OFFICE}/wordprocessingml/2006/main" '
    f'xmlns:r="{OFFICE}/officeDocument/2006/relationships" xmlns:m="{OFFICE}/officeDocument/2006/math" '
    f'xmlns:a="{OFFICE}/drawingml/2006/main" xmlns:c="{OFFICE}/drawingml/2006/chart" '
    f'xmlns:mc="{OFFICE}/markup-compatibility/2006" xmlns:o="urn:schemas-microsoft-com:office:office"'
)


def run(text: str, properties: str = "") -> str:
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def para(text: str, more: str = "", properties: str = "") -> str:
    return f"<p><pPr>{properties}</pPr>{run(text)}{more}</p>"


def build(body: str, **parts: str | bytes) -> bytes:
    """Each part's keyword is its name, its relationship's id and its relationship's type."""

    def links(targets: dict[str, str]) -> str:
        rows = (
            f'<Relationship Id="{k}" Type="{OFFICE}/{k.replace("_", "-")}" Target="{v}"/>' for k, v in targets.items()
        )
        return f"<Relationships>{''.join(rows)}</Relationships>"

    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        properties = {key: f"/word/{key}" for key in parts if key.endswith("properties")}
        archive.writestr("_rels/.rels", links({"officeDocument": "word/main.xml", **properties}))
        archive.writestr("word/_rels/main.xml.rels", links({key: key for key in parts}))
        archive.writestr("word/main.xml", f"<document {NAMESPACES}><body>{body}</body></document>")
        for key, part in parts.items():
            archive.writestr(f"word/{key}", part if isinstance(part, bytes) else f"<part {NAMESPACES}>{part}</part>")
    return data.getvalue()
