"""When two names mean the same model."""

import re
import unicodedata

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
_BRANDS = {"claude", "chatgpt", "gpt"}
_FAMILIES = _BRANDS | {"fable", "opus", "sonnet", "haiku", "gemini", "llama", "qwen", "mistral", "deepseek", "grok"}


def _tokens(name: str) -> list[str]:
    name = unicodedata.normalize("NFKC", name).strip().casefold()
    for pattern in _NOISE:
        name = pattern.sub(lambda noise: noise.groupdict().get("kept") or "", name) or name
    return re.findall(r"\d+|[^\W\d_]+", name.replace("chatgpt", "gpt"))


def identity(name: str) -> str:
    """Equal for one model, whatever the provider, gateway prefix, letter case, quantisation or snapshot date."""
    tokens = _tokens(name)
    words = sorted(token for token in tokens if not token.isdigit() and token != "claude")
    return "-".join([*words, *(token for token in tokens if token.isdigit())]) or name.strip().casefold()


def is_author(model: str, authors: tuple[str, ...]) -> bool:
    """An author given only as a family, such as "Claude", may be any model of it."""
    for author in authors:
        family = set(_tokens(author))
        if identity(author) == identity(model) or (family and family <= _FAMILIES & set(_tokens(model))):
            return True
    return False
