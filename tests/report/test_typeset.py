"""Whatever the markup, typesetting loses no passage, and marks exactly the words that it is given."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml.html import fragment_fromstring

from jurat.artifact.model import Inline
from jurat.artifact.read import read_artifact
from jurat.record.document import document_of
from jurat.report.typeset.writer import HtmlWriter, Mark

SHAPES = [
    "@ @.",
    "# @",
    "@\n=====",
    "- @\n- @ **@**",
    "1. @\n\n   - *@*",
    "> @\n> @",
    "`@` &amp; \\* @",
    "[@](http://x.test/@)",
    ":pep:`8` @ PEP 8",
    '[@](x "@")',
    "| @ |\n|---|\n| @ | @ |",
    "&copy; @ ©",
    "| @ | @ |\n|---|---|\n| @ | @ |",
    "```\n@\n  @\n```",
    "    @",
    "<div>@</div>",
    "<!-- @ -->",
    "[@]: http://x.test/@",
    "@::\n\n    @\n\t@",
    ".. note:: @",
    ".. @",
    ".. odd:: @\n\n   @",
    ":@: @",
    "@\n   @",
    ":func:`@` ``@``",
    "![@](@.png)",
    "+--------+--------+\n| @ | @ |\n| @ | @ |\n+--------+--------+",
    "`@ <http://x.test/@>`_",
    ".. [#] @",
    "---",
]


def typeset(file, *extents):
    marks = [Mark(start, end, "poor", "d1") for start, end in extents]
    html = HtmlWriter(file, "p", marks, {}, is_change=False).write()
    return fragment_fromstring(html, create_parent=True)


@settings(max_examples=60)
@pytest.mark.parametrize("name", ["a.md", "a.rst", "a.txt", "a.py"])
@given(st.lists(st.sampled_from(SHAPES), max_size=6), st.integers(0, 99))
def test_every_word_is_shown_and_can_be_marked(name, shapes, choice):
    numbers = iter(range(10_000, 20_000))
    text = re.sub("@", lambda _: f"w{next(numbers)}", "\n\n".join(["Start @", *shapes]))
    [file] = document_of(read_artifact([Inline(text, name)]))
    words = list(re.finditer(r"w\d+", text))
    chosen = words[choice % len(words)]
    tree = typeset(file, chosen.span())
    assert [word[0] for word in words if word[0] not in tree.text_content()] == []
    assert "".join(tree.xpath("//mark//text()")) == chosen[0]
    assert sorted(tree.xpath("//@id")) == sorted(f"p{n + 1}" for n in range(len(file.passages)))


@pytest.mark.parametrize("name", ["pep-0703.rst", "pep-0751.rst", "madr-0010-support-categories.md"])
def test_in_real_documents_a_mark_falls_on_its_own_words(shared, name):
    [file] = document_of(read_artifact([shared / "documents" / name]))
    words = list(re.finditer(r"(?<=[a-z] )[a-z]{7,}(?= [a-z])", file.text))[::5]
    assert typeset(file, *(word.span() for word in words)).xpath("//mark/text()") == [word[0] for word in words]
