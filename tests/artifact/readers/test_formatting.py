"""Judges read what a person sees: no word is lost, no meaning flattened, and what is hidden is marked."""

import base64
import html
import io
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

import jurat
from jurat.artifact.checks.run import run_checks
from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.artifact.readers import markdown
from jurat.common.errors import InputError
from jurat.common.files import decode
from jurat.engine.passes.screening.statements import statements
from jurat.rubric.checks import Check
from tests.support import pdf, word

pytestmark = pytest.mark.usefixtures("project")

SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 400"><path d="M0 0L9 9"/>{}</svg>'
TASK = "<ac:task><ac:task-id>7</ac:task-id><ac:task-status>{}</ac:task-status><ac:task-body>{}</ac:task-body></ac:task>"


def read(name, content):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_artifact([name])


def words(artifact, kind="own"):
    return " ".join(" ".join(p.text for p in artifact.passages if p.kind == kind).replace("[hidden]", "").split())


def png(size=(300, 200)):
    Image.effect_noise(size, 60).save(data := io.BytesIO(), "PNG")
    return data.getvalue()


def style(name, look, parent="", kind="character"):
    return f'<style w:type="{kind}" w:styleId="{name}"><basedOn w:val="{parent}"/><rPr>{look}</rPr></style>'


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ('<span style="text-decoration: line-through;">Approved</span>', "~~Approved~~"),
        (
            "<style>.a{text-decoration:line-through}.b{vertical-align:super}</style><b class=a>x</b> 10<i class=b>6",
            "~~x~~ 10^6",
        ),
        ("<del><p>One &amp; all</p><p>Two</p></del>", "~~One & all~~ ~~Two~~"),
        ("x<sup>n+1</sup> H<sub>2</sub>O", "x^(n+1) H_2O"),
        ("<math><mfrac><mn>1</mn><mn>2</mn></mfrac><mo>+</mo><msup><mi>x</mi><mn>3</mn></msup></math>", "1/2+x^3"),
        ('<ul class="inline-task-list"><li class="checked">Load</li><li>Pen</li></ul>', "- [x] Load - [ ] Pen"),
        ('<ul class="to-do-list"><li><div class="checkbox checkbox-off"></div> Pen</li></ul>', "- [ ] Pen"),
        ('<ul><li aria-checked="true">Load</li></ul>', "- [x] Load"),
        (TASK.format("complete", "Load") + TASK.format("incomplete", "Pen"), "[x] Load [ ] Pen"),
        ("<ac:plain-text-body><![CDATA[a > b\ntls: <off>]]></ac:plain-text-body>", "a > b tls: <off>"),
        ('<p>Due <time datetime="2027-01-02" /> <ac:emoticon ac:name="cross" /> ok</p>', "Due 2027-01-02 [cross] ok"),
        ('<style>p::before{content:"NOT "}</style><p>approved</p>', "NOT approved"),
        ('<ol><li value="5">a</li><li>b</li></ol>', "5. a 6. b"),
        ('<p style="color:#fff;background:navy">Shown</p>', "Shown"),
        ('<div style="visibility:hidden"><p style="visibility:visible">Shown</p></div>', "Shown"),
        ("<style>@media print{p{display:none}} @media (max-width:600px){p{display:none}}</style><p>Shown", "Shown"),
        ("<style>#a{display:block} p{display:none}</style><p id=a>Shown", "Shown"),
    ],
)
def test_html_means_what_it_shows(page, seen):
    assert words(read("a.html", page)) == seen


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    "opening",
    [
        "<div hidden>",
        '<div style="DISPLAY: none">',
        '<div style="visibility:hidden">',
        '<div style="opacity:0">',
        '<div style="font-size:0">',
        '<div style="color:white">',
        '<div style="color:#123;background-color:#112233">',
        '<div style="position:absolute;left:-9999px">',
        '<div style="height:0;overflow:hidden">',
        '<style>div.x{display:none !important}</style>\n\n<div class="x" style="display:block">',
    ],
)
def test_hidden_markup(name, opening):
    artifact = read(name, f"Shown\n\n{opening}\n\n<h2>Rollback</h2>\n\n## Rollback\n\nBy a flag\n\n</div>\n\nagain")
    assert words(artifact) == "Shown again"
    assert "By a flag" in words(artifact, "hidden")
    assert [(p.heading, p.is_heading) for p in artifact.passages if p.heading or p.is_heading] == []


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.md", "Shown <!-- secret --> again"),
        ("a.md", "Shown\n\n<!--\n\nsecret\n-->\n\nagain"),
        ("a.md", "Shown\n\n[//]: # (secret)\n\nagain"),
        ("a.rst", "Shown\n\n.. a note\n\n   secret\n\nagain"),
        ("a.txt", "Shown " + "".join(chr(0xE0000 + ord(letter)) for letter in "a secret") + " again"),
    ],
)
def test_comments_are_hidden(name, text):
    artifact = read(name, text)
    assert words(artifact) == "Shown again"
    assert words(artifact, "hidden")


@pytest.mark.parametrize(
    "text",
    [
        "Write `<!-- x -->` or `<p hidden>`.\n\n```\n<!-- y -->\n```",
        'Write `![a flow](f.png)` or `[a](b "c")`, and not ![this] or [a](b) "quoted" (aside).',
        "See [the ticket] and [this][T].[^1]\n\n[the ticket]: https://a.example\n[t]: b.md\n[^1]: Smith (2020)",
        '<p align="center" class="a b" style="color: red">Shown</p>',
    ],
)
def test_what_markdown_shows_is_not_hidden(text):
    assert not words(read("a.md", text), "hidden")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "![By a flag](f.png)"),
        ("a.md", "# Plan ![By a flag](f.png)"),
        ("a.md", "[![By a flag][f]](b.md)\n\n[f]: f.png"),
        ("a.md", '![](f.png "By a flag")'),
        ("a.md", "![](f.png) [more](b_(1).md 'By a flag')"),
        ("a.md", '![][f]\n\n[f]: f.png "By a flag"'),
        ("a.md", "![](f.png)\n\n[By a flag]: https://a.example"),
        ("a.md", '<img alt="By a flag" src="f.png">'),
        ("a.md", '<a data-note="By a flag">More</a> ![](f.png)'),
        ("a.rst", ".. image:: f.png\n   :alt: Undone\n      By a flag\n   :width: 300"),
        ("a.html", '<p>Plan <img alt="By a flag" src="f.png"></p>'),
        ("a.html", '<p>Plan <img src="f.png"><svg><title>By a flag</title><desc>By a flag</desc></svg></p>'),
        ("a.ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": "![By a flag](f.png)"}]})),
    ],
)
def test_alt_text_and_tooltips_earn_nothing_and_the_image_still_counts(name, content):
    Path("f.png").write_bytes(png())
    artifact = read(name, content)
    assert ("flag" in words(artifact), "By a flag" in words(artifact, "hidden")) == (False, True)
    assert not any("flag" in passage.heading for passage in artifact.passages)
    assert [passage.kind for passage in artifact.passages if passage.images] == ["own"]
    assert run_checks([Check(id="c", patterns=[{"required": ["a flag"]}])], artifact)[0].result == "fail"


def test_word_s_alt_text_is_hidden():
    body = '<p><r><t>Plan</t></r><r><drawing><docPr descr="By a flag"/></drawing></r></p>'
    artifact = read("a.docx", word.build(body))
    assert (words(artifact), words(artifact, "hidden")) == ("Plan", "By a flag")


@pytest.mark.parametrize("embed", ["![[f.png]]", "![[f.png|300]]"])
def test_a_wiki_s_embedded_image_is_read(embed):
    Path("f.png").write_bytes(png())
    assert read("a.md", f"Plan {embed}").passages[0].images


def test_a_linked_style_sheet_applies_and_is_stamped():
    Path("site.css").write_text(".gone{display:none}")
    artifact = read("a.html", '<link rel="stylesheet" href="site.css"><p>Shown<p class="gone">secret')
    assert (words(artifact), list(artifact.attachments)) == ("Shown", ["site.css"])


def test_a_macro_whose_content_is_elsewhere_is_unread_text():
    artifact = read("a.html", '<p>See</p><ac:structured-macro ac:name="include"></ac:structured-macro>')
    assert [unread.text for unread in artifact.unread] == [True]


@pytest.mark.parametrize(
    ("look", "seen", "hidden"),
    [
        ('<rStyle w:val="Child"/>', "10~~x~~", ""),
        ('<rStyle w:val="Child"/><strike w:val="0"/>', "10x", ""),
        ('<rStyle w:val="Up"/>', "10^x", ""),
        ('<vertAlign w:val="subscript"/>', "10_x", ""),
        ("<vanish/>", "10", "x"),
        ('<rStyle w:val="Gone"/>', "10", "x"),
        ('<color w:val="FFFFFF"/>', "10", "x"),
        ('<color w:val="FFFFFF"/><shd w:fill="000080"/>', "10x", ""),
        ('<sz w:val="2"/>', "10", "x"),
    ],
)
def test_word_runs(look, seen, hidden):
    styles = style("Old", "<strike/>") + style("Child", "", "Old") + style("Gone", "<vanish/>")
    styles += style("Up", '<vertAlign w:val="superscript"/>')
    artifact = read("a.docx", word.build(word.para("10", word.run("x", look)), styles=styles))
    assert (words(artifact), words(artifact, "hidden")) == (seen, hidden)


def test_word_paragraph_styles_and_deleted_rows():
    body = word.para("Void", properties='<pStyle w:val="Old"/>')
    body += f"<tbl><tr><trPr><del/></trPr><tc>{word.para('Gone')}</tc></tr></tbl>"
    artifact = read("a.docx", word.build(body, styles=style("Old", "<strike/>", kind="paragraph")))
    assert words(artifact) == "~~Void~~ | ~~Gone~~ |"


@pytest.mark.parametrize(
    ("drawn", "seen", "hidden"),
    [
        (pdf.line("Void now", 600) + "72 603 m 115 603 l S ", "~~Void now~~", ""),
        (pdf.line("Void now", 600) + "72 602.5 43 0.6 re f ", "~~Void now~~", ""),
        (pdf.line("Underlined", 600) + "72 598.5 m 120 598.5 l S ", "Underlined", ""),
        ("BT /F 10 Tf 72 600 Td (5 m) Tj /F 7 Tf 4 Ts (2) Tj ET ", "5 m^2", ""),
        ("BT /F 10 Tf 72 600 Td (CO) Tj /F 7 Tf -2 Ts (2) Tj ET ", "CO_2", ""),
        ("1 g " + pdf.line("secret words", 600), "", "secret words"),
        ("3 Tr " + pdf.line("secret words", 600), "", "secret words"),
        (pdf.line("secret words", 600, size=1), "", "secret words"),
        (pdf.line("secret words", 900), "", "secret words"),
        (pdf.line("secret words", 600) + "1 g 60 590 400 30 re f ", "", "secret words"),
        ("60 590 400 30 re f 1 g " + pdf.line("On black", 600), "On black", ""),
        (pdf.SCAN + "3 Tr " + pdf.line("From OCR", 600), "From OCR", ""),
    ],
)
def test_pdf_looks(drawn, seen, hidden):
    artifact = read("a.pdf", pdf.build(pdf.line() + drawn))
    assert re.sub(r"\[image.*?\]", "", words(artifact)).replace(pdf.SENTENCE, "").strip() == seen
    assert words(artifact, "hidden") == hidden


def test_a_pdf_reviewer_s_strike_out():
    note = "/Annots [<</Subtype /StrikeOut /Rect [70 597 120 609] /QuadPoints [70 609 120 609 70 597 120 597]>>]"
    assert words(read("a.pdf", pdf.build(pdf.line("Void now", 600), on_page=note))) == "~~Void now~~"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "<p>Plan<div hidden><h2>Rollback</h2><p>By a flag<table><tr><td>Step<tr><td>1</table></div>"),
        ("a.md", "Plan\n\n<div hidden>\n\n## Rollback\n\nBy a flag\n\n| Step |\n|---|\n| 1 |\n\n</div>"),
        ("a.md", "Plan\n\n## ~~Rollback~~\n\n~~By a flag~~\n\n| Step |\n|---|\n| ~~1~~ |"),
    ],
)
def test_hidden_and_struck_text_count_only_against(name, text):
    artifact = read(name, text)
    asks = [
        {"headings": ["Rollback"]},
        {"patterns": [{"required": ["a flag"]}]},
        {"tables": [{"under": "Rollback"}]},
        {"patterns": [{"forbidden": ["a flag"]}]},
    ]
    assert [result.result for result in run_checks([Check(id="c", **ask) for ask in asks], artifact)] == ["fail"] * 4
    assert not any("flag" in statement.words for statement in statements(artifact))


@pytest.mark.parametrize("link", ["flow.svg", "data:image/svg+xml;base64,{}"])
def test_the_words_of_an_svg_are_read(link):
    drawing = SVG.format('<text>No TLS</text><text display="none">Audited</text>')
    Path("flow.svg").write_text(drawing)
    artifact = read("a.md", f"# Plan\n\n![]({link.format(base64.b64encode(drawing.encode()).decode())})\n")
    assert [(p.kind, p.lines, p.text.rpartition("] ")[2]) for p in artifact.passages[-2:]] == [
        ("own", (3, 3), "No TLS"),
        ("hidden", (3, 3), "Audited"),
    ]
    assert not any(unread.unseen_image for unread in artifact.unread)


@pytest.mark.parametrize(
    ("link", "exit_code"),
    [
        ("page.png", 4),
        ("wordless.svg", 4),
        ("https://example.com/flow.png", 4),
        ("logo.png", 0),
        ("https://img.shields.io/x.svg", 0),
        ("missing.png", 4),
    ],
)
def test_a_pass_with_a_sizeable_image_that_no_judge_saw_needs_a_person(review, link, exit_code):
    Path("page.png").write_bytes(png()), Path("logo.png").write_bytes(png((120, 60)))
    Path("wordless.svg").write_text(SVG.format(""))
    Path("doc.md").write_text(f"# Design\n\nWe keep orders. ![]({link})\n")
    result = review()
    assert (result.outcome, result.exit_code) == ("pass", exit_code)


def test_an_svg_in_a_folder_is_an_image(review):
    Path("d").mkdir()
    Path("doc.md").rename("d/doc.md")
    Path("d/flow.svg").write_text(SVG.format('<text>No TLS</text><text display="none">Audited</text>'))
    artifact = read_artifact(["d"])
    assert (words(artifact).endswith("No TLS"), words(artifact, "hidden").endswith("Audited")) == (True, True)
    assert jurat.validate(review("d").saved.json).state == "valid"
    Path("d/flow.svg").write_text(SVG.format(""))
    assert review("d").exit_code == 4


def test_a_page_as_a_png_in_the_folder_needs_a_person(review):
    Path("d").mkdir()
    Path("doc.md").rename("d/doc.md")
    Path("d/page.png").write_bytes(png((800, 1000)))
    assert ((result := review("d")).outcome, result.exit_code) == ("pass", 4)


def test_a_pdf_s_stamp_is_an_unseen_image():
    artifact = read("a.pdf", pdf.build(pdf.line(), on_page="/Annots [<</Subtype /Stamp /Rect [70 500 320 600]>>]"))
    assert [unread.unseen_image for unread in artifact.unread] == [True]


@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\r\ufeff")))
def test_utf_8_is_never_taken_for_a_code_page(text):
    assert decode(text.encode(), "a.md") == text


def test_an_image_that_a_judge_saw_needs_no_person(review):
    Path("page.png").write_bytes(png())
    Path("jurat.toml").write_text('[models."compat/a"]\nimages = true')
    assert review(["doc.md", "page.png"]).exit_code == 0
    assert review(["doc.md", "page.png"], judges=["compat/b"]).exit_code == 4


def test_a_notebook_is_cells_and_images():
    plot = {"image/png": base64.b64encode(png()).decode() + "\n", "text/plain": ["<Figure>"]}
    table = {"text/html": ["<table><tr><td>p95</td><td>80</td></tr></table>"], "text/plain": "<HTML object>"}
    outputs = [
        {"output_type": "stream", "text": ["# not a heading\n"]},
        {"output_type": "display_data", "data": plot},
        {"output_type": "execute_result", "data": table},
        {"output_type": "error", "ename": "KeyError", "evalue": "x", "traceback": ["\x1b[31mline 2\x1b[0m"]},
        {"output_type": "display_data", "data": {"application/vnd.plotly.v1+json": {}, "text/plain": "Chart"}},
    ]
    cells = [
        {"cell_type": "markdown", "source": ["# Latency\n", "We measured it."]},
        {"cell_type": "code", "source": "plot(x)", "outputs": outputs},
    ]
    artifact = read("a.ipynb", json.dumps({"cells": cells, "metadata": {"risk": "high"}}))
    assert len(artifact.sources[0].text) < 500
    assert all(part in words(artifact) for part in ("We measured", "plot(x)", "| p95 | 80 |", "KeyError: x line 2"))
    assert [p.text for p in artifact.passages if p.is_heading] == ["# Latency"]
    assert sum(len(p.images) for p in artifact.passages) == 1
    assert [unread.unseen_image for unread in artifact.unread] == [True]
    assert artifact.sources[0].metadata["risk"] == "high"
    with pytest.raises(InputError, match="not a notebook"):
        read("b.ipynb", "[1]")


@pytest.mark.parametrize("form", ["![Plot]({})", "![Plot][p]\n\n[p]: <{}>", '<img src="{}">'])
def test_a_data_image_costs_no_text(form):
    address = "data:image/png;base64," + base64.b64encode(png()).decode()
    artifact = read("a.md", f"# Plan\n\n{form.format(address)}\n\n# End")
    assert len(artifact.sources[0].text) < 80
    assert (sum(len(p.images) for p in artifact.passages), artifact.unread) == (1, ())
    assert artifact.passages[-1].lines[0] == 5 + form.count("\n")


def test_unclosed_images_are_not_parsed_against_each_other(monkeypatch):
    monkeypatch.setattr(markdown.Parser, "parseInline", None)
    artifact = read_artifact([Inline("![" * 200_000 + "a](missing.png)")])
    assert [unread.what for unread in artifact.unread] == ["image missing.png: no such file"]


def test_a_no_break_space_after_the_hash_makes_a_heading():
    assert [p.heading for p in read("a.md", "#\xa0Plan\n\nText").passages if p.is_heading] == ["Plan"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("The café\u2019s budget is £500 \u2013 or €580.", "cp1252"),
        ("The price is £5", "cp1252"),
        ("item,criterion,rater,score plan,p-coverage,Müller,1", "cp1252"),
        ("item,criterion,rater,score plan,p-coverage,Dvořák,1", "cp1250"),
        ("Cena 5 zł", "cp1250"),
        ("Zażółć gęślą jaźń", "cp1250"),
        ("Привет", "cp1251"),
        ("Мы храним заказы семь лет.", "cp1251"),
        ("注文は七年間保存します。", "cp932"),
    ],
)
@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_windows_code_pages(text, encoding, end):
    assert words(read("a.md", (text + end).encode(encoding))) == text


class Visible(HTMLParser):
    """The standard library's reading of a page, which shares no code with the readers."""

    def __init__(self, page):
        super().__init__()
        self.words = []
        self.feed(page)
        self.close()

    def handle_data(self, data):
        self.words += re.findall(r"[a-z]+", data)


WORDS = st.lists(st.text("abcdefgh", min_size=2, max_size=6), min_size=1, max_size=4).map(" ".join)


def nested(leaf, *forms):
    pair = lambda inner: st.builds(str.format, st.sampled_from(forms), inner, inner)  # noqa: E731
    return st.recursive(leaf, pair, max_leaves=8)


PAGES = nested(
    WORDS,
    *(f"<{tag}> {{}} </{tag}> {{}}" for tag in ("p", "h2", "pre", "del", "sup", "x-new", "ac:layout", "button", "li")),
    "<table><tr><th>{}</th><td>{}</td></tr></table>",
    "<details><summary>{}</summary>{}</details>",
    "<svg><text>{}</text></svg> {}",
)
BODIES = nested(
    WORDS.map(word.para),
    *(f"<{tag}>{{}}</{tag}>{{}}" for tag in ("sdtContent", "ins", "customXml", "future")),
    "<tbl><tr><tc>{}</tc><tc>{}</tc></tr></tbl>",
    "<p><r><pict><txbxContent>{}</txbxContent></pict></r></p>{}",
)


def loses(expected, artifact):
    return set(expected) - set(re.findall(r"[a-z]+", words(artifact)))


@settings(max_examples=60)
@given(PAGES)
def test_html_markdown_and_notebooks_keep_every_visible_word(page):
    assert not loses(Visible(page).words, read_artifact([Inline(page, "a.html")]))
    assert not loses(Visible(MarkdownIt().render(page)).words, read_artifact([Inline(page)]))
    output = {"output_type": "display_data", "data": {"text/html": page}}
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": "", "outputs": [output]}]})
    assert not loses(Visible(page).words, read_artifact([Inline(notebook, "a.ipynb")]))


def test_word_keeps_every_visible_word():
    @settings(max_examples=60)
    @given(BODIES)
    def holds(body):
        expected = html.unescape(" ".join(re.findall(r"<t>(.*?)</t>", body))).split()
        assert not loses(expected, read("a.docx", word.build(body)))

    holds()


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_a_pdf_keeps_every_word_that_poppler_finds():
    page = "".join(pdf.line(f"row {'abcdefgh'[: n + 1]} of the plan", 700 - 30 * n, 6 + 2 * n) for n in range(8))
    artifact = read("a.pdf", pdf.build(page + pdf.DIAGRAM, pdf.FIGURE + pdf.line()))
    found = subprocess.run(["pdftotext", "a.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert "abcdefgh" in found
    assert not loses(re.findall(r"[a-z]+", found), artifact)


@pytest.mark.parametrize("name", ["scan_footer.pdf", "scan_margins.pdf", "scan.docx"])
def test_a_scan_that_no_judge_saw_needs_a_person(shared, cli, panel, name):
    result = cli("review", shared / "faults" / name, *panel)
    assert (result.exit_code, "no judge saw an image" in result.output) == (4, True)


def test_characters_that_no_font_draws_are_hidden_in_word_too():
    secret = "".join(chr(0xE0000 + ord(letter)) for letter in "a secret")
    artifact = read("a.docx", word.build(word.para(f"Shown {secret} again")))
    assert (words(artifact), words(artifact, "hidden")) == ("Shown again", secret)
