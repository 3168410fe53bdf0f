"""Safetensors files, read one tensor at a time so that no model is ever in memory at full size."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

Floats = NDArray[np.float32]


class Weights(Mapping[str, Floats]):
    """A checkpoint's tensors by name, as 32-bit floats."""

    def __init__(self, *files: Path) -> None:
        self._tensors = {name: tensor for file in files for name, tensor in SafetensorsLocal(file).tensors.items()}

    def __getitem__(self, name: str) -> Floats:
        tensor = self._tensors[name]
        place = tensor.data_range
        raw = np.fromfile(place.filename, np.uint8, place.size, offset=place.offset)
        values: NDArray[np.generic]
        if tensor.dtype == "BF16":  # NumPy lacks the type, which is the upper half of a float32.
            values = (raw.view("<u2").astype("<u4") << 16).view("<f4")
        else:
            values = raw.view({"F32": "<f4", "F16": "<f2"}[tensor.dtype])
        return values.astype(np.float32, copy=False).reshape(tensor.shape)

    def __iter__(self) -> Iterator[str]:
        return iter(self._tensors)

    def __len__(self) -> int:
        return len(self._tensors)
