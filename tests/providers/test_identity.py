"""An author's name that could be the judge counts as the judge."""

import pytest

from jurat.providers.identity import is_author

SONNET = "anthropic/claude-sonnet-5-6"
COULD_BE = {
    SONNET: [
        *("Claude Code", "anthropic", "human + claude-sonnet-5-6", "Sonnet", "Claude 5", "Claude Code 2.1.3"),
        *("Ana and Claude", "claude-code", "Claude Opus/Sonnet", "GitHub Copilot", "Claude Sonnet 5.6 (1M context)"),
        *("Drafted by Claude, edited by Ana", "gpt-6.2-sol, claude-sonnet-5-6", "Claude <noreply@anthropic.com>"),
        *("claude.ai", "Claude Code v2.1", "Anthropic's model", "ClaudeCode", "claude-sonnet-5-6/gpt-6.2-sol"),
    ],
    "bedrock/us.anthropic.claude-sonnet-5-6-v1:0": ["Claude", "Anthropic"],
    "anthropic/claude-sonnet-latest": ["claude-sonnet-5-6"],
    "openai/gpt-6.2-sol": ["GPT-6.2", "gpt-6", "OpenAI", "ChatGPT", "Codex", "GPT6.2", "Open AI"],
    "openai/o3-mini": ["OpenAI", "o3", "ChatGPT"],
    "ollama/qwen3:32b": ["qwen3", "Qwen", "Qwen/Qwen3-32B-Instruct", "Alibaba"],
    "ollama/qwen3": ["qwen3:32b"],
    "ollama/llama3.1:8b-instruct-q4_K_M": ["llama3.1:latest", "Llama 3.1 8B", "meta"],
    "ollama/granite4:32b": ["granite4", "granite4:latest", "Ana + granite4"],
    "deepseek/deepseek-chat": ["DeepSeek-V4"],
    "gemini/gemini-4-argon": ["Google", "Gemini CLI", "gemini 4.0"],
}
CANNOT_BE = {
    SONNET: [
        *("human", "Ana Claudel", "claude-opus-5-6", "claude-sonnet-5-5", "Claude Code (claude-opus-5-6)", "OpenAI"),
        *("anthropic/claude-opus-5-6", "Claude Opus 5.6 (Anthropic)", "ana@anthropic.com", "unknown", "Opus"),
    ],
    "openai/gpt-6.2-sol": ["gpt-6.1-sol", "gpt-6.2-astra", "openai/gpt-oss-120b", "Claude Code", "Sol"],
    "openai/gpt-4.1": ["gpt-4.1-mini"],
    "ollama/qwen3:32b": ["qwen3:8b", "qwen2.5", "Qwen/Qwen3-0.6B"],
    "compat/relay-a": ["relay-b", "a", "human"],
}


@pytest.mark.parametrize(("names", "expected"), [(COULD_BE, True), (CANNOT_BE, False)])
def test_who_could_be_the_judge(names, expected):
    pairs = [(judge, author) for judge, authors in names.items() for author in authors]
    assert [(judge, author) for judge, author in pairs if is_author(judge, (author,)) != expected] == []


def test_bard_is_gemini():
    assert is_author("gemini/gemini-3-pro", ("Google Bard",)) and not is_author("openai/gpt-6", ("Bard",))
