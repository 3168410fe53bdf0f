"""When two names mean the same model, and when an author could be a judge. If it could be, it counts as that judge."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_NOISE = [
    re.compile(pattern)
    for pattern in (
        r"^.*[/\\]",  # provider, gateway, organisation or folder
        r"^(?:(?!deepseek\.)[a-z-]+\.)+(?=[a-z])(?!gguf$)",  # Bedrock's region and vendor
        r"^(?:(?:anthropic|openai|google|meta|azure|bedrock|vertex|databricks)[ :_-]+)+",
        r" *\([^\d()]*\)$",  # a remark, such as the vendor or the effort
        r"\.gguf$",
        r"\[1m\]$",
        r"[-_.:](?:i?q\d(?:_\w+)?|b?f16|fp8|fp16|awq|gptq|gguf)$",
        r"[-_.]gguf$",
        r"-(?:v\d+:\d+|\d:0)(?::\w+)?$",
        r"(?P<kept>\d{8}|^claude.*\d)-v\d+$",
        r"[-@: ](?:latest|free|beta|online|nitro|floor|thinking|default)$",
        r"-\d\d-20\d\d$|(?P<kept>preview|exp)-\d\d-\d\d$",
        r"(?:-v\d+(?=@))?[-@_ ]\(?(?:20\d\d-?\d\d-?\d\d|\d{4})\)?$",  # snapshot date
    )
]
# A word that names a model, or a tool built on one, and the families that it may stand for.
_FAMILIES = {
    **{word: {"claude"} for word in ("claudecode", "claude", "fable", "opus", "sonnet", "haiku")},
    **{word: {"gpt"} for word in ("gpt", "chatgpt", "codex")},
    "bard": {"gemini"},
    **{word: {"mistral"} for word in ("mistral", "mixtral", "codestral", "devstral", "magistral", "ministral")},
    **{word: {word} for word in ("gemini", "gemma", "llama", "qwen", "deepseek", "grok", "kimi", "glm", "phi")},
    **{word: {"claude", "gpt", "gemini"} for word in ("copilot", "cursor", "windsurf", "devin")},
}
_VENDORS = {
    "anthropic": {"claude"},
    "openai": {"gpt"},
    "google": {"gemini", "gemma"},
    "deepmind": {"gemini", "gemma"},
    "meta": {"llama"},
    "alibaba": {"qwen"},
    "xai": {"grok"},
    "mistralai": {"mistral"},
    "moonshot": {"kimi"},
}
# Words that tell the models of one family and version apart.
_TIERS = {
    *("fable", "opus", "sonnet", "haiku", "mini", "nano", "sol", "terra", "luna", "astra", "oss", "o", "turbo"),
    *("pro", "flash", "lite", "argon", "carbon", "neon", "hydrogen", "scout", "maverick", "coder"),
    *("large", "medium", "small", "mixtral", "codestral", "devstral", "magistral", "ministral"),
}
_BETWEEN_NAMES = re.compile(r"[+,;&|()\[\]<>\n]| (?:and|or|with|via|by|using|then) ")
_FAMILY_WORD = re.compile(rf"(?<![a-z])(?:{'|'.join(_FAMILIES)}|o(?=\d\b))(?![a-z])")
_SIZE = re.compile(r"(?<![a-z\d])(\d+(?:\.\d+)?)b(?![a-z])")
_NO_VERSION = re.compile(
    r"(?<![\d.])[\d.]+[bkm](?![a-z])|\d{3,}.*|\b(?:code|cli|desktop|app|copilot|cursor)[ -]*v?[\d.]+"
)


def _without_noise(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).strip().casefold()
    for pattern in _NOISE:
        name = pattern.sub(lambda noise: noise.groupdict().get("kept") or "", name) or name
    return name


def identity(name: str) -> str:
    """Equal for one model, whatever the provider, gateway prefix, letter case, quantisation or snapshot date."""
    tokens = re.findall(r"\d+|[^\W\d_]+", _without_noise(name).replace("chatgpt", "gpt"))
    words = sorted(token for token in tokens if not token.isdigit() and token != "claude")
    return "-".join([*words, *(token for token in tokens if token.isdigit())]) or name.strip().casefold()


@dataclass(frozen=True)
class _Mention:
    """What a name says of a model. Whatever it leaves out could be anything."""

    families: frozenset[str]
    version: tuple[str, ...] = ()
    tiers: frozenset[str] = frozenset()
    size: str = ""

    @property
    def bare(self) -> bool:
        return not (self.version or self.tiers or self.size)

    def could_be(self, judge: "_Mention") -> bool:
        same_version = not judge.version or judge.version[: len(self.version)] == self.version
        same_tier = self.tiers <= judge.tiers or not (judge.version or judge.tiers)
        same_size = not (self.size and judge.size) or self.size == judge.size
        return bool(self.families & judge.families) and same_version and same_tier and same_size


def is_author(model: str, authors: tuple[str, ...]) -> bool:
    return bool(model) and any(_could_be(author, model) for author in authors)


def names_a_model(name: str) -> bool:
    """Of a family that is known here, as a person's name or a deployment's is not."""
    return bool(_mentions_in(name))


@lru_cache(maxsize=1024)
def _could_be(author: str, model: str) -> bool:
    judges = _mentions(_without_noise(model))
    if any(mention.could_be(judge) for mention in _mentions_in(author) for judge in judges):
        return True
    names = [name for name in (author, *_BETWEEN_NAMES.split(author.casefold())) if name.strip()]
    if any(identity(name) == identity(model) for name in names):
        return True
    return not judges and any(_is_a_build_of(name, model) for name in names)


def _is_a_build_of(author: str, model: str) -> bool:
    """For families that are not known here: `granite4` could be `granite4:32b`, and the other way round."""
    written, judging = _without_noise(author), _without_noise(model)
    written_words, judging_words = _words(written), _words(judging)
    if not (written_words and judging_words):
        return False
    return judging_words[: len(written_words)] == written_words or _words(_SIZE.sub("", written)) == judging_words


def _mentions_in(author: str) -> list[_Mention]:
    found = []
    for name in _BETWEEN_NAMES.split(author.casefold()):
        *prefixes, last = name.split("/")
        found += [
            mention for part in (*prefixes, last) for mention in _mentions(_without_noise(part)) or _mentions(part)
        ]
        words = set(_words(last.replace("open ai", "openai"))) - {"s", "a", "an", "ai", "api", "model", "llm"}
        if words and words <= _VENDORS.keys():
            found += [_Mention(frozenset(_VENDORS[word])) for word in words]
    # In "Claude Code (claude-opus-5-6)", the second name says which model the first is.
    specified = {family for mention in found if not mention.bare for family in mention.families}
    return [mention for mention in found if not (mention.bare and mention.families & specified)]


def _mentions(name: str) -> list[_Mention]:
    """One for each family that is named, up to where the next one is."""
    starts: list[tuple[int, set[str]]] = []
    for word in _FAMILY_WORD.finditer(name):
        families = _FAMILIES.get(word[0], {"gpt"})
        if not starts or starts[-1][1] != families:
            starts.append((word.start(), families))
    ends = [*(start for start, _ in starts[1:]), len(name)]
    return [_mention(name[start:end], families) for (start, families), end in zip(starts, ends, strict=False)]


def _mention(text: str, families: set[str]) -> _Mention:
    size = _SIZE.search(text)
    version = re.findall(r"\d+", _NO_VERSION.sub(" ", text))[:2]
    if version[1:] == ["0"]:
        version.pop()
    return _Mention(frozenset(families), tuple(version), frozenset(_words(text)) & _TIERS, size[1] if size else "")


def _words(name: str) -> list[str]:
    return re.findall(r"\d+|[^\W\d_]+", name)
