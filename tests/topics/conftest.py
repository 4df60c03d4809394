import json

import numpy as np
import pytest

from chatvane.config import Config, Models

# Words that the tiny model takes to mean the same.
SYNONYMS = [["login", "signin", "password", "authentication"], ["audio", "sound", "speakers", "volume"]]


def _field(number, value):
    """One protobuf field: a number, or anything of a length."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n & 127 | 128]) + varint(n >> 7)

    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    content = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(content)) + content


def _message(*fields):
    return b"".join(_field(number, value) for number, value in fields)


def _lookup_network(table):
    """An ONNX model that gives each token its row of the table."""

    def port(name, element):
        return _message((1, name), (2, _message((1, _message((1, element))))))

    weights = _message(*((1, size) for size in table.shape), (2, 1), (8, "table"), (9, table.tobytes()))
    gather = _message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))
    graph = _message((1, gather), (2, "g"), (5, weights), (11, port("input_ids", 7)), (12, port("states", 1)))
    return _message((1, 8), (7, graph), (8, _message((2, 13))))


@pytest.fixture
def with_model(tmp_path):
    """A config whose embedding model knows two subjects."""
    words = ["[UNK]", *SYNONYMS[0], *SYNONYMS[1]]
    table = np.array([[0, 0, 0.01]] + [[1, 0, 0]] * 4 + [[0, 1, 0]] * 4, np.float32)
    (tmp_path / "model.onnx").write_bytes(_lookup_network(table))
    model = {"type": "WordLevel", "vocab": {word: n for n, word in enumerate(words)}, "unk_token": "[UNK]"}
    rules = {"version": "1.0", "pre_tokenizer": {"type": "Whitespace"}, "model": model}
    (tmp_path / "tokenizer.json").write_text(json.dumps(rules))
    return Config(models=Models(embeddings=tmp_path))
