"""Turns texts into vectors with a sentence model in ONNX. It needs the extra `semantic`."""

import json
import os
from collections.abc import Sequence
from functools import lru_cache

# Else importing onnxruntime starts a thread that reports to its maker, and a process that is forked
# after that waits for the thread for ever when it exits.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

NETWORK, TOKENIZER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
MOST_TOKENS = 128
LONGEST_TEXT = 2_000
BATCH = 16
Matrix = NDArray[np.float32]


class Model:
    def __init__(self, folder: str, threads: int = 0) -> None:
        with open(os.path.join(folder, SETTINGS), encoding="utf-8") as file:
            self.settings = json.load(file)
        tokenizer = Tokenizer.from_file(os.path.join(folder, TOKENIZER))
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=MOST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()  # if the calling program imported it first
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = threads, 4
        self._session = onnxruntime.InferenceSession(
            os.path.join(folder, NETWORK), options, providers=["CPUExecutionProvider"]
        )

    def query(self, text: str) -> Matrix:
        vector: Matrix = self.vectors([self.settings["query_prompt"] + text])[0]
        return vector

    def passages(self, texts: Sequence[str]) -> Matrix:
        return self.vectors([self.settings["passage_prompt"] + text for text in texts])

    def pieces_of(self, word: str) -> int:
        """Return into how many tokens the model cuts a word. One that it knows is whole."""
        return len(self._tokenizer.encode(word, add_special_tokens=False).ids)

    def vectors(self, texts: Sequence[str]) -> Matrix:
        """Return a unit vector for each text. Texts of like length run together, to pad less."""
        tokens = [self._tokenizer.encode(text[:LONGEST_TEXT]).ids for text in texts]
        order = sorted(range(len(texts)), key=lambda at: len(tokens[at]))
        batches = ([tokens[at] for at in order[n : n + BATCH]] for n in range(0, len(order), BATCH))
        found: Matrix = np.concatenate(list(map(self._run, batches)))[np.argsort(order)]
        found /= np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-9)
        return found

    def _run(self, batch: list[list[int]]) -> Matrix:
        ids, mask = np.zeros((2, len(batch), len(batch[-1])), np.int64)
        for row, tokens in enumerate(batch):
            ids[row, : len(tokens)], mask[row, : len(tokens)] = tokens, 1
        given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
        inputs = {expected.name: given[expected.name] for expected in self._session.get_inputs()}
        states = self._session.run(None, inputs)[0]
        if states.ndim == 3:
            states = (
                states[:, 0] if self.settings["pools_first"] else (states * mask[:, :, None]).sum(1)
            )
        return np.asarray(states, np.float32)


@lru_cache(4)
def resident_model(folder: str) -> Model:
    """Return a model for queries, which all searches of this process share."""
    return Model(folder, threads=1)
