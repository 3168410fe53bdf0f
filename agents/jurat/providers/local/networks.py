"""The embedded models on CTranslate2. Every call blocks, and none shortens its input."""

import json
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event
from typing import Any

import ctranslate2  # type: ignore[import-untyped]
import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from jurat.common.errors import CallError
from jurat.providers.local import EMBEDDER, READER, Checkpoint, hub, to_ctranslate, usable_cores
from jurat.providers.local.cache import prepared
from jurat.providers.local.weights import Floats, Weights

MAX_TOKENS = 512
"""The longest input that either model was built for."""

_Convert = Callable[[dict[str, Any], Weights, list[str], Path], None]


class Embedder:
    """Turns texts into unit vectors, whose dot product measures how alike they are in meaning."""

    def __init__(self, stop: Event | None = None) -> None:
        folder = _prepare(EMBEDDER, to_ctranslate.convert_bert, stop)
        self._tokenizer = _tokenizer(folder)
        self._model = ctranslate2.Encoder(str(folder), intra_threads=usable_cores())

    def embed(self, texts: Sequence[str]) -> Floats:
        """One row for each text."""
        batch = [_encode(self._tokenizer, text) for text in texts]
        states = np.array(self._model.forward_batch(batch).last_hidden_state)
        means = np.array([state[: len(ids)].mean(axis=0) for state, ids in zip(states, batch, strict=True)])
        return np.asarray(means / np.linalg.norm(means, axis=1, keepdims=True), np.float32)


class Reader:
    """Answers a closed question with probabilities, and writes nothing."""

    def __init__(self, stop: Event | None = None) -> None:
        folder = _prepare(READER, to_ctranslate.convert_t5, stop)
        self._tokenizer = _tokenizer(folder)
        self._model = ctranslate2.Translator(str(folder), intra_threads=usable_cores())

    def choose(self, prompts: Sequence[str], options: Sequence[str]) -> list[list[float]]:
        """For each prompt, how likely each one-token option is, given that the answer is one of them."""
        batch = [[self._tokenizer.id_to_token(id_) for id_ in _encode(self._tokenizer, text)] for text in prompts]
        results = self._model.translate_batch(batch, beam_size=1, max_decoding_length=1, return_logits_vocab=True)
        logits = np.array([np.array(result.logits[0][0]).ravel() for result in results], np.float64)
        spellings = [[_encode(self._tokenizer, word)[0] for word in {option, option.title()}] for option in options]
        scores = np.stack([np.logaddexp.reduce(logits[:, ids], axis=1) for ids in spellings], axis=1)
        chances: list[list[float]] = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)).tolist()
        return chances


def _encode(tokenizer: CompiledTokenizer, text: str) -> list[int]:
    # A document that contains "</s>" must not end the input there.
    ids = tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids
    if len(ids) > MAX_TOKENS:
        raise CallError(f"a text of {len(ids)} tokens is too long for the embedded models, which read {MAX_TOKENS}")
    return ids


def _tokenizer(folder: Path) -> CompiledTokenizer:
    return Tokenizer.from_file(folder / "tokenizer.json").compile()


def _prepare(checkpoint: Checkpoint, convert: _Convert, stop: Event | None) -> Path:
    def build(folder: Path) -> None:
        print(f"Fetching {checkpoint.download} from the Hugging Face Hub", file=sys.stderr)
        config, tokenizer, weights = hub.download(
            checkpoint.repository,
            ["config.json", "tokenizer.json", "model.safetensors"],
            checkpoint.revision,
            stop,
        )
        shutil.copyfile(tokenizer, folder / "tokenizer.json")
        ids = _tokenizer(folder).get_vocab()
        tokens = sorted(ids, key=ids.__getitem__)
        convert(json.loads(config.read_bytes()), Weights(weights), tokens, folder)

    return prepared(checkpoint.name, build)
