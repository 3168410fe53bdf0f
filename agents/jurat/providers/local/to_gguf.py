"""Llama-architecture safetensors to an 8-bit GGUF file, with no torch."""

import json
from pathlib import Path
from typing import Any

import gguf

from jurat.common.errors import InputError
from jurat.providers.local.weights import Floats, Weights

_SMOLLM_SPLITS = ["Digits", "ByteLevel"]


def check_convertible(folder: Path, name: str) -> None:
    """Refuse, from the small files alone, a model that would convert to nonsense."""
    config, tokenizer = _json(folder, "config"), _json(folder, "tokenizer")
    if config.get("model_type") != "llama":
        problem = f"its architecture is {config.get('model_type')}, not llama"
    elif config.get("rope_scaling") or config.get("attention_bias") or config.get("mlp_bias"):
        problem = "it uses RoPE scaling or biases"
    elif _splitting_rule(tokenizer) is None:
        problem = "its tokenizer is not a byte-level BPE of the GPT-2 or SmolLM kind"
    elif not isinstance(_json(folder, "tokenizer_config").get("chat_template"), str):
        problem = "it has no chat template"
    else:
        return
    raise InputError(f"Jurat cannot convert {name}: {problem}. Name a GGUF build of it instead.")


def convert(folder: Path, weights: Weights, target: Path) -> None:
    """Write the model whose configuration and tokenizer are in `folder` to `target`."""
    config = _json(folder, "config")
    config.setdefault("num_key_value_heads", config["num_attention_heads"])
    writer = gguf.GGUFWriter(target, "llama", use_temp_file=True)
    try:
        _add_shape(writer, config)
        _add_tokenizer(writer, folder, config)
        _add_tensors(writer, weights, config)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _add_shape(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    head_size = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base((config.get("rope_parameters") or config).get("rope_theta", 1e4))


def _add_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer, settings = _json(folder, "tokenizer"), _json(folder, "tokenizer_config")
    tokens = [f"[PAD{index}]" for index in range(config["vocab_size"])]
    kinds = [gguf.TokenType.UNUSED] * len(tokens)
    for token, index in tokenizer["model"]["vocab"].items():
        tokens[index], kinds[index] = token, gguf.TokenType.NORMAL
    for added in tokenizer["added_tokens"]:
        kind = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        tokens[added["id"]], kinds[added["id"]] = added["content"], kind
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(str(_splitting_rule(tokenizer)))
    writer.add_token_list(tokens)
    writer.add_token_types(kinds)
    writer.add_add_bos_token(bool(settings.get("add_bos_token")))
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer, quiet=True)


def _add_tensors(writer: gguf.GGUFWriter, weights: Weights, config: dict[str, Any]) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, values in weights.items():
        if name.endswith("inv_freq"):  # Old checkpoints store what the runtime computes.
            continue
        if name.endswith("q_proj.weight"):
            values = _interleave(values, config["num_attention_heads"])
        elif name.endswith("k_proj.weight"):
            values = _interleave(values, config["num_key_value_heads"])
        in_blocks = values.ndim == 2 and values.shape[1] % 32 == 0
        kind = gguf.GGMLQuantizationType.Q8_0 if in_blocks else gguf.GGMLQuantizationType.F32
        writer.add_tensor(
            f"{names[name.removesuffix('.weight')]}.weight",
            gguf.quants.quantize(values, kind),
            raw_dtype=kind,
        )


def _interleave(rows: Floats, heads: int) -> Floats:
    """The hub pairs a head's rotary dimensions half against half; llama.cpp pairs neighbours."""
    return rows.reshape(heads, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)


def _splitting_rule(tokenizer: dict[str, Any]) -> str | None:
    """llama.cpp's name for the way this tokenizer splits text, if it is one that we know."""
    splitter = tokenizer.get("pre_tokenizer") or {}
    steps = [step.get("type") for step in splitter.get("pretokenizers", [splitter])]
    if tokenizer["model"].get("type") != "BPE":
        return None
    return "smollm" if steps == _SMOLLM_SPLITS else "gpt-2" if steps == ["ByteLevel"] else None


def _json(folder: Path, stem: str) -> dict[str, Any]:
    content: dict[str, Any] = json.loads((folder / f"{stem}.json").read_bytes())
    return content
