"""Runs a prepared model."""

import json
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

Floats = NDArray[np.float32]


class Encoder:
    """Gives a vector for each text or, if the model is a reranker, a logit for each pair."""

    def __init__(self, folder: Path, pool: Executor) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the pool runs one text per core
        options.enable_mem_pattern = False  # it would keep a plan for every length
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / "model.onnx", options, providers=["CPUExecutionProvider"]
        )
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding = None
        tokenizer.truncation = Truncation(json.loads((folder / "window.json").read_bytes()))
        self._tokenizer = tokenizer.compile()
        self._pool = pool

    def run(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> Floats:
        if len(inputs) == 1:
            return self._run_one(inputs[0])[np.newaxis]
        return np.stack(list(self._pool.map(self._run_one, inputs)))

    def _run_one(self, text: str | tuple[str, str]) -> Floats:
        tokens = self._tokenizer.encode(text)
        feed = {
            "ids": np.array([tokens.ids], np.int64),
            "types": np.array([tokens.type_ids], np.int64),
        }
        result: Floats = self._session.run(None, feed)[0]
        return result


def unit_length(rows: Floats) -> Floats:
    scaled: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled
