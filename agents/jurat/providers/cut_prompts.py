"""Some servers, Ollama among them, cut a long prompt and answer regardless. Only their count of its tokens shows it.

No estimate of that count holds for every script and tokenizer. So one that looks wrong is put to a test: the request is
sent again with more text, and if the count stays the same, it is the server's limit and not the request's size.
"""

from dataclasses import replace

from jurat.providers import prices
from jurat.providers.base import ProviderError, Reply, Request
from jurat.providers.targets import Target

BYTES_PER_TOKEN = 5.4
"""More than this is rare in a prompt that was read whole, and usual in one that was cut to half."""
SLACK = 6
"""A server's limit may be this far from a round number, for the tokens that it keeps or adds."""
_MORE_TEXT = "\n" + " ." * 48


def was_surely_cut(request: Request, read: int) -> bool:
    """No tokenizer does better than 0.9 tokens a word, or 12 letters a token."""
    if read < 2_000:
        return False
    words = request.text.split()
    return read < len(words) * 0.9 or (
        read * 12 < len(request.text) and read * 12 < sum(min(len(word), 200) for word in words)
    )


def looks_cut(target: Target, request: Request, read: int) -> bool:
    if not target.may_cut or read < 250:
        return False
    too_few = read * BYTES_PER_TOKEN < len(request.text.encode())
    if target.api.cuts_prompts:
        return too_few or _near_a_multiple(read, 256) or _near_a_multiple(read, 500)
    at_a_power_of_two = abs(read - (1 << (read + SLACK).bit_length() - 1)) <= SLACK
    return read > 500 and (at_a_power_of_two or (too_few and read > 1_000))


def is_like_one_of(size: tuple[int, int], read_whole: list[tuple[int, int]]) -> bool:
    """In tokens and in bytes, since a server that cuts to half its context gives the same count for a longer one."""
    return any(
        abs(size[0] - tokens) <= 2 * SLACK and abs(size[1] - length) <= length / 100 for tokens, length in read_whole
    )


def lengthened(request: Request) -> Request:
    """Only its count is wanted, so the reply may be as short as the APIs allow."""
    return replace(request, task=request.task + _MORE_TEXT, max_output=16)


def failed_the_test(read: int, retested: Reply) -> bool:
    return retested.usage is None or abs(retested.usage.input - read) <= SLACK


def cut_error(target: Target, request: Request, read: int) -> ProviderError:
    """Ollama keeps half of its context. If the request would have fitted that, the server kept all of it."""
    if_half = target.with_settings(context=2 * read)
    context = 2 * read if request.tokens > prices.room_for_input(if_half) else read
    return ProviderError("too_long", f"the server read only {read:,} tokens of the request", context=context)


def filled_the_context(target: Target, reply: Reply) -> int:
    """The context, if a reply that hit a limit ended just where one would. Otherwise 0."""
    total = reply.usage.input + reply.usage.output if reply.usage else 0
    own_server = target.may_cut or target.api.served_here
    return total if own_server and total > 500 and _near_a_multiple(total, 512) else 0


def _near_a_multiple(number: int, of: int) -> bool:
    return (number + SLACK) % of <= 2 * SLACK
