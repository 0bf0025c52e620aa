"""A model that is published only as weights gives the vectors that BERT's formulas do."""

import json
from math import erf

import numpy as np
import pytest
from safetensors.numpy import save_file

from searchkit.errors import Error
from searchkit.store.embedding import fetching
from searchkit.store.embedding.model import Model

WIDTH, HEADS, WORDS = 32, 2, ["[UNK]", "otters", "eat", "fish"]
CONFIG = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
CONFIG |= {"num_hidden_layers": 1, "num_attention_heads": HEADS}
LAYER = "encoder.layer.0."
DENSE = [f"attention.self.{part}" for part in ("query", "key", "value")]
DENSE += ["attention.output.dense", "intermediate.dense", "output.dense"]


@pytest.fixture
def weights(kit):
    shapes = {
        f"embeddings.{n}_embeddings.weight": (9, WIDTH) for n in ("word", "position", "token_type")
    }
    for name in DENSE:
        shapes |= {f"{LAYER}{name}.weight": (WIDTH, WIDTH), f"{LAYER}{name}.bias": (WIDTH,)}
    for name in ("embeddings", LAYER + "attention.output", LAYER + "output"):
        shapes |= {f"{name}.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    rng = np.random.default_rng(1)
    found = {name: rng.normal(0, 0.5, shape).astype(np.float32) for name, shape in shapes.items()}
    vocabulary = {word: at for at, word in enumerate(WORDS)}
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": WORDS[0]},
    }
    kit.write({"config.json": json.dumps(CONFIG), "tokenizer.json": json.dumps(tokenizer)})
    save_file(found, kit.files / "model.safetensors")
    return found


def by_formulas(weights, ids):
    def dense(name, states):
        return states @ weights[f"{LAYER}{name}.weight"].T + weights[f"{LAYER}{name}.bias"]

    def normalised(name, states):
        states = (states - states.mean(1, keepdims=True)) / states.std(1, keepdims=True)
        return states * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    words, places, kinds = list(weights.values())[:3]
    states = normalised("embeddings", words[ids] + places[: len(ids)] + kinds[0])
    heads = []
    for query, key, value in zip(
        *(np.hsplit(dense(n, states), HEADS) for n in DENSE[:3]), strict=True
    ):
        attention = np.exp(query @ key.T / (WIDTH / HEADS) ** 0.5)
        heads.append(attention / attention.sum(1, keepdims=True) @ value)
    states = normalised(LAYER + "attention.output", states + dense(DENSE[3], np.hstack(heads)))
    inner = dense(DENSE[4], states)
    inner *= (1 + np.vectorize(erf)(inner / 2**0.5)) / 2
    whole = normalised(LAYER + "output", states + dense(DENSE[5], inner)).sum(0)
    return whole / np.linalg.norm(whole)


def test_the_network_computes_bert(kit, weights):
    model = Model(f"{kit.folder.models}/{fetching.install(kit.folder, str(kit.files))}")
    (vector,) = model.passages(["otters eat fish"])
    assert np.abs(vector - by_formulas(weights, [1, 2, 3])).max() < 0.01


def test_weights_that_are_cut_short_get_a_clear_error(kit, weights):
    (kit.files / "model.safetensors").write_bytes(b"torn")
    with pytest.raises(Error, match="cannot be read"):
        fetching.install(kit.folder, str(kit.files))
