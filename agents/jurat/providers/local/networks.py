"""The embedded models on CTranslate2. Every call blocks, and none shortens its input."""

import json
import math
import shutil
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np
from tokenizers import CompiledTokenizer, Tokenizer

from jurat.providers.local import hub, to_ctranslate, usable_cores
from jurat.providers.local.cache import prepared
from jurat.providers.local.checkpoints import EMBEDDER, READER, Checkpoint
from jurat.providers.local.weights import Floats, Weights

MAX_TOKENS = 512
"""The longest input that either model was built for."""

_Convert = Callable[[dict[str, Any], Weights, list[str], Path], None]


class TooLongError(ValueError):
    """A text does not fit the model."""


class Embedder:
    """Turns texts into unit vectors, whose dot product measures how alike they are in meaning."""

    def __init__(self) -> None:
        folder = _prepare(EMBEDDER, to_ctranslate.convert_bert)
        self._tokenizer = _tokenizer(folder)
        self._model = ctranslate2.Encoder(str(folder), intra_threads=usable_cores())

    def embed(self, texts: Sequence[str]) -> Floats:
        """One row for each text."""
        rows = []
        for text in texts:
            output = self._model.forward_batch([_encode(self._tokenizer, text)])
            mean = np.array(output.last_hidden_state)[0].mean(axis=0)
            rows.append(mean / np.linalg.norm(mean))
        return np.array(rows, np.float32)


class Reader:
    """Answers a yes-or-no question with a probability, and writes nothing."""

    def __init__(self) -> None:
        folder = _prepare(READER, to_ctranslate.convert_t5)
        self._tokenizer = _tokenizer(folder)
        self._model = ctranslate2.Translator(str(folder), intra_threads=usable_cores())
        self._yes, self._no = (
            [_encode(self._tokenizer, word)[0] for word in words]
            for words in (("yes", "Yes"), ("no", "No"))
        )

    def probability(self, prompt: str) -> float:
        """How likely the answer is yes, given that it is yes or no."""
        tokens = [self._tokenizer.id_to_token(id_) for id_ in _encode(self._tokenizer, prompt)]
        [result] = self._model.translate_batch(
            [tokens], beam_size=1, max_decoding_length=1, return_logits_vocab=True
        )
        logits = np.array(result.logits[0][0]).ravel()
        margin = np.logaddexp.reduce(logits[self._yes]) - np.logaddexp.reduce(logits[self._no])
        return (1 + math.tanh(margin / 2)) / 2


def _encode(tokenizer: CompiledTokenizer, text: str) -> list[int]:
    # A document that contains "</s>" must not end the input there.
    ids = tokenizer.encode(text, encode_special_tokens=True, padding=None, truncation=None).ids
    if len(ids) > MAX_TOKENS:
        raise TooLongError(f"{len(ids)} tokens, where the model reads {MAX_TOKENS}")
    return ids


def _tokenizer(folder: Path) -> CompiledTokenizer:
    return Tokenizer.from_file(folder / "tokenizer.json").compile()


def _prepare(checkpoint: Checkpoint, convert: _Convert) -> Path:
    def build(folder: Path) -> None:
        print(f"Fetching {checkpoint.download} from huggingface.co", file=sys.stderr)
        config, tokenizer, weights = hub.download(
            checkpoint.repository,
            ["config.json", "tokenizer.json", "model.safetensors"],
            checkpoint.revision,
        )
        shutil.copyfile(tokenizer, folder / "tokenizer.json")
        ids = _tokenizer(folder).get_vocab()
        tokens = sorted(ids, key=ids.__getitem__)
        convert(json.loads(config.read_bytes()), Weights(weights), tokens, folder)

    return prepared(checkpoint.name, build)
