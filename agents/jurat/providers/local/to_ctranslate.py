"""T5 and BERT checkpoints to CTranslate2's format. Its own converter would need torch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs  # type: ignore[import-untyped]

from jurat.providers.local.weights import Floats, Weights


def convert_t5(config: dict[str, Any], weights: Weights, tokens: list[str], folder: Path) -> None:
    """Write a T5 1.1 model, such as FLAN-T5, with 8-bit weights."""
    model = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    _quantise(model.encoder.embeddings[0], weights["shared.weight"])
    _quantise(model.decoder.embeddings, weights["shared.weight"])
    _quantise(model.decoder.projection, weights["lm_head.weight"])
    for side in ("encoder", "decoder"):
        _fill_t5_stack(getattr(model, side), side, config, weights)
    tokens = tokens + [f"<unused{index}>" for index in range(len(tokens), config["vocab_size"])]
    model.register_source_vocabulary(tokens)
    model.register_target_vocabulary(tokens)
    model.config.bos_token = model.config.decoder_start_token = tokens[config["pad_token_id"]]
    model.config.layer_norm_epsilon = config["layer_norm_epsilon"]
    model.validate()
    model.save(str(folder))


def _fill_t5_stack(stack: Any, side: str, config: dict[str, Any], weights: Weights) -> None:
    def fill(linear: Any, module: str, parts: Sequence[str]) -> None:
        _quantise(linear, np.concatenate([weights[f"{module}.{part}.weight"] for part in parts]))

    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
    positions = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    for index, layer in enumerate(stack.layer):
        block = f"{side}.block.{index}.layer"
        attentions: list[tuple[Any, str, Sequence[str]]] = [(layer.self_attention, "SelfAttention", ("qkv", "o"))]
        if side == "decoder":
            attentions.append((layer.attention, "EncDecAttention", ("q", "kv", "o")))
        for step, (attention, module, groups) in enumerate(attentions):
            attention.queries_scale = 1.0
            attention.layer_norm.gamma = weights[f"{block}.{step}.layer_norm.weight"]
            for linear, group in zip(attention.linear, groups, strict=True):
                fill(linear, f"{block}.{step}.{module}", list(group))
        layer.self_attention.relative_attention_bias = positions
        layer.self_attention.relative_attention_max_distance = np.int32(config["relative_attention_max_distance"])
        last = f"{block}.{len(attentions)}"
        layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
        fill(layer.ffn.linear_0, f"{last}.DenseReluDense", ["wi_0"])
        fill(layer.ffn.linear_0_noact, f"{last}.DenseReluDense", ["wi_1"])
        fill(layer.ffn.linear_1, f"{last}.DenseReluDense", ["wo"])


def _quantise(layer: Any, matrix: Floats) -> None:
    # The library's own pass wants every matrix in memory at full size first: over 3 GB.
    peak = np.abs(matrix).max(axis=1)
    layer.weight_scale = (127 / np.where(peak > 0, peak, 127)).astype(np.float32)
    layer.weight = np.rint(matrix * layer.weight_scale[:, None]).astype(np.int8)


def convert_bert(config: dict[str, Any], weights: Weights, tokens: list[str], folder: Path) -> None:
    """Write a BERT encoder, such as MiniLM, at full precision."""

    def fill(linear: Any, *modules: str) -> None:
        linear.weight = np.concatenate([weights[f"{module}.weight"] for module in modules])
        linear.bias = np.concatenate([weights[f"{module}.bias"] for module in modules])

    def fill_norm(norm: Any, module: str) -> None:
        norm.gamma = weights[f"{module}.LayerNorm.weight"]
        norm.beta = weights[f"{module}.LayerNorm.bias"]

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=specs.EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    fill_norm(encoder.layernorm_embedding, "embeddings")
    for index, layer in enumerate(encoder.layer):
        block, attention = f"encoder.layer.{index}", layer.self_attention
        projections = [f"{block}.attention.self.{part}" for part in ("query", "key", "value")]
        fill(attention.linear[0], *projections)
        fill(attention.linear[1], f"{block}.attention.output.dense")
        fill_norm(attention.layer_norm, f"{block}.attention.output")
        fill(layer.ffn.linear_0, f"{block}.intermediate.dense")
        fill(layer.ffn.linear_1, f"{block}.output.dense")
        fill_norm(layer.ffn.layer_norm, f"{block}.output")
    model = specs.TransformerEncoderModelSpec(encoder)
    model.register_vocabulary(tokens)
    model.config.unk_token = "[UNK]"
    model.config.layer_norm_epsilon = config["layer_norm_eps"]
    model.validate()
    model.save(str(folder))
