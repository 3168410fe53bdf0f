"""What each vendor refuses, as its documentation and its users report it.

Messages and Responses have their vendors' rules at any address. A Chat Completions server is a vendor's when the
path begins with its name, as in `/deepseek/chat/completions`.
"""

import json
from collections.abc import Iterator
from typing import Any

from standin_requests import Json
from standin_wire import api_of

Refusal = tuple[int, Any]

MOST_PROPERTIES = 68
"""The most that Anthropic has been seen to compile. Gemini's budget is not published, and gets the same."""
_CLAUDE_REFUSES = {"maxItems", "minimum", "maximum", "minLength", "maxLength", "oneOf", "not", "prefixItems"}
_OPENAI_REFUSES = {"allOf", "oneOf", "not", "if", "prefixItems"}
_OUTPUT_LIMITS = {"deepseek-chat": 8_192, "gpt-4o": 16_384}


def vendor_of(path: str) -> str:
    return path.split("/")[1]


def refusal(path: str, model: str, body: Json, tokens: int, context: int) -> Refusal | None:
    """The status and body with which the vendor would refuse this request, if it would."""
    api, vendor = api_of(path), vendor_of(path)
    if tokens > context and vendor != "ollama":
        return _too_long(path, tokens, context)
    limit = body.get("max_tokens") or body.get("max_output_tokens") or 0
    if limit > (most := _OUTPUT_LIMITS.get(model, limit)):
        return _error(f"Invalid max_tokens value, the valid range of max_tokens is [1, {most}]")
    if api == "messages":
        return _error(fault) if (fault := _claude_fault(body)) else None
    if api == "responses":
        schema = body.get("text", {}).get("format", {}).get("schema")
        return _error(f"Invalid schema for response_format: {fault}") if (fault := _strict_fault(schema)) else None
    wanted = body.get("response_format", {})
    schema = wanted.get("json_schema", {}).get("schema")
    if wanted.get("type") == "json_object" and "json" not in json.dumps(body["messages"]).lower():
        return _error("Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'")
    if schema and (vendor == "deepseek" or (vendor == "groq" and "gpt-oss" not in model)):
        return _error("This response_format type is unavailable now")
    if vendor == "gemini" and _properties(schema) > MOST_PROPERTIES:
        return 400, [{"error": {"code": 400, "message": "Request contains an invalid argument."}}]
    if vendor == "openrouter" and "claude" in model and (fault := _claude_schema_fault(schema)):
        behind = {"raw": json.dumps(_error(fault)[1]), "provider_name": "Anthropic"}
        return 400, {"error": {"code": 400, "message": "Provider returned error", "metadata": behind}}
    if vendor == "mistral" and "stream_options" in body:
        return 422, {"detail": [{"loc": ["body", "stream_options"], "msg": "Extra inputs are not permitted"}]}
    return None


def restyled(path: str, response: Json, ollama_context: int) -> Json:
    """A Chat Completions reply with its vendor's habits."""
    vendor, usage = vendor_of(path), response["usage"]
    if vendor == "ollama" and usage["prompt_tokens"] > ollama_context:
        usage["prompt_tokens"] = ollama_context // 2
    if vendor == "gemini":
        usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"] + 500  # its thinking
    if vendor in ("gemini", "openrouter"):
        message = response["choices"][0]["message"]
        message["content"] = f"Here is my review.\n```json\n{message['content']}\n```\nI hope that it helps."
    return response


def _error(message: str, status: int = 400) -> Refusal:
    return status, {"type": "error", "error": {"type": "invalid_request_error", "message": message}}


def _too_long(path: str, tokens: int, context: int) -> Refusal:
    if path.endswith(("/invoke", "/invoke-with-response-stream")):
        return 400, {"message": "Input is too long for requested model."}
    if api_of(path) == "messages":
        return _error(f"prompt is too long: {tokens} tokens > {context} maximum")
    if api_of(path) == "responses":
        return _error(f"Request too large on tokens per min (TPM): Limit {context}, Requested {tokens}.", 429)
    if vendor_of(path) == "gemini":
        return _error(f"The input token count ({tokens}) exceeds the maximum number of tokens allowed ({context}).")
    return _error(f"This model's maximum context length is {context} tokens. However, you requested {tokens} tokens.")


def _claude_fault(body: Json) -> str | None:
    if "temperature" in body:
        return "temperature: Extra inputs are not permitted"
    if not body.get("max_tokens"):
        return "max_tokens: Field required"
    if json.dumps(body).count('"cache_control"') > 4:
        return "A maximum of 4 blocks with cache_control may be provided"
    return _claude_schema_fault(body.get("output_config", {}).get("format", {}).get("schema"))


def _claude_schema_fault(schema: Json | None) -> str | None:
    nodes = list(_nodes(schema, schema))
    if refused := {key for node in nodes for key in node} & _CLAUDE_REFUSES:
        return f"output_config.format.schema: property '{min(refused)}' is not supported"
    if any(node.get("minItems", 0) > 1 for node in nodes):
        return "output_config.format.schema: 'minItems' values other than 0 or 1 are not supported"
    unions = sum("anyOf" in node or isinstance(node.get("type"), list) for node in nodes)
    optional = sum(len(node.get("properties", {}).keys() - set(node.get("required", ()))) for node in nodes)
    if _properties(schema) > MOST_PROPERTIES or unions > 16 or optional > 24:
        return "The compiled grammar is too large, which would cause performance issues"
    return next(("output_config.format.schema: additionalProperties must be false" for n in nodes if _is_open(n)), None)


def _strict_fault(schema: Json | None) -> str | None:
    for node in _nodes(schema, schema):
        if refused := node.keys() & _OPENAI_REFUSES:
            return f"'{min(refused)}' is not permitted"
        if _is_open(node) or set(node.get("properties", ())) != set(node.get("required", ())):
            return "every property must be required, and additionalProperties false"
    return None


def _is_open(node: Json) -> bool:
    return node.get("type") == "object" and node.get("additionalProperties") is not False


def _properties(schema: Json | None) -> int:
    return sum(len(node.get("properties", ())) for node in _nodes(schema, schema))


def _nodes(node: Json | None, root: Any) -> Iterator[Json]:
    """Every part of a schema, with its references expanded."""
    if not node:
        return
    if "$ref" in node:
        yield from _nodes(root["$defs"][node["$ref"].rpartition("/")[2]], root)
        return
    yield node
    for child in (*node.get("properties", {}).values(), *node.get("anyOf", ()), node.get("items")):
        yield from _nodes(child, root)
