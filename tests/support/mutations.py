"""Seeded damage to a file: to its bytes, its lines, its values, or one part of its archive."""

import io
import json
import re
import zipfile

PIECES = [
    *"|,;\"'\t\n\r\0#:-*&!%@`[]{}<>\\",
    *["", "---\n", "\n\n", "\xa0", "\ufeff", "\u2028", "\x85", "\x0c", "²", "٣", "İ", "😀"],
    *["\\ud800", "\\u0000", "&#0;", "a/\0/b", "!!map [a]", "!!float ''", "**"],
    *["0", "-1", "1.10", "1e999", "1e-999", ".inf", "NaN", "9" * 30, "9" * 400, "9" * 5000, "x" * 300, "no", "null"],
    *["true", "[]", "{}", "[[1]]", "{a: b}", "!!set {a}", "!!binary aGk=", "!!timestamp 2020-01-01", "!!bool x", "*a"],
    *["!!int ''", "<<: 1", "? [a]\n", "- [ ] ", "|---|---|\n", "<table>", "</tr>", "<![", "![a](", "..", "/", "~"],
]  # fmt: skip
VALUES = [None, True, 0, -1, 0.5, 1e308, 10**30, 10**400, "", "x", "\0", "a\nb", "x" * 300]
VALUES += [[], [None], ["x"], {}, {"x": 1}]


def of_text(rng, data):
    text = data.decode(errors="surrogateescape")
    for _ in range(rng.choice([1, 1, 2, 4])):
        pattern = rng.choice([r"[\w.]+", r"\d+", r"(?<=: ).+", r".*\n", r"(?s).", r'"[^"]*"|<[^>]*>'])
        if found := list(re.finditer(pattern, text)):
            hit, piece = rng.choice(found), rng.choice(PIECES)
            new = rng.choice([piece, piece, piece + hit[0], hit[0] + piece, hit[0] * 2, "", rng.choice(found)[0]])
            text = text[: hit.start()] + new + text[hit.end() :]
    return text.encode(errors="surrogateescape")


def of_bytes(rng, data):
    changed = bytearray(data)
    for _ in range(rng.choice([1, 2, 8])):
        changed[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(changed[: rng.randrange(len(data))] if rng.random() < 0.1 else changed)


def of_archive(rng, data):
    source = zipfile.ZipFile(io.BytesIO(data))
    chosen = rng.choices(source.infolist(), [min(part.file_size, 3000) for part in source.infolist()])[0]
    with zipfile.ZipFile(changed := io.BytesIO(), "w") as archive:
        for part in source.infolist():
            archive.writestr(part.filename, of_text(rng, source.read(part)) if part is chosen else source.read(part))
    return changed.getvalue()


def of_json(rng, data):
    def places(node):
        for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    root = json.loads(data)
    (holder, key), (other, its_key) = rng.choices(list(places(root)), k=2)
    if rng.random() < 0.25:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(rng.choice([*VALUES, *[other[its_key]] * 5])))
    return json.dumps(root).encode()


def mutated(rng, data, name):
    if rng.random() < 0.15:
        return of_bytes(rng, data)
    if name.endswith(".json") and rng.random() < 0.8:
        return of_json(rng, data)
    return of_archive(rng, data) if data.startswith(b"PK") else of_text(rng, data)
