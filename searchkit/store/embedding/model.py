"""Turns texts into vectors with a sentence model in ONNX. It needs the extra `semantic`."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

# Else importing onnxruntime starts a thread that reports to its maker, and a process that is forked
# after that waits for the thread for ever when it exits.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from searchkit.store.embedding.arrays import Matrix
from searchkit.workers import core_count

NETWORK, TOKENIZER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
MOST_TOKENS = 128
LONGEST_TEXT = 2_000


class Model:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        with open(os.path.join(folder, SETTINGS), encoding="utf-8") as file:
            self.settings = json.load(file)
        tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()  # if the calling program imported it first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._session = onnxruntime.InferenceSession(
            os.path.join(folder, NETWORK),
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps that it joins
        )
        self._inputs = [expected.name for expected in self._session.get_inputs()]
        self.width = len(self._vector("a"))

    def queries(self, texts: Sequence[str]) -> Matrix:
        return self._vectors([self.settings["query_prompt"] + text for text in texts])

    def passages(self, texts: Sequence[str]) -> Matrix:
        return self._vectors([self.settings["passage_prompt"] + text for text in texts])

    def _vectors(self, texts: Sequence[str]) -> Matrix:
        """Return a unit vector for each text.

        Each runs alone. That wastes nothing on padding, keeps every core busy, and gives a text the
        same vector whatever is embedded with it.
        """
        with ThreadPoolExecutor(core_count()) as threads:
            return np.array(list(threads.map(self._vector, texts)))

    def _vector(self, text: str) -> Matrix:
        ids = np.array([self._tokenizer.encode(text[:LONGEST_TEXT]).ids], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size)[None],
        }
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if states.ndim == 2:
            states = states[0] if self.settings["pools_first"] else states.sum(0)
        return np.asarray(states / max(np.linalg.norm(states), 1e-9), np.float32)
