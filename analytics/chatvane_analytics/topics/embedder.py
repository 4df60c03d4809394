"""Sentence embeddings from an ONNX model of the BERT family."""

import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from chatvane_analytics.topics.space import Vectors, unit
from chatvane_analytics.words import prose

# Nine chat messages in ten are shorter, and a longer one has named its subject by then.
_MAX_TOKENS = 64
# Batches of about this many tokens stay in the processor's cache, and ran fastest.
_BATCH_TOKENS = 384
_MAX_THREADS = 8


class Embedder:
    def __init__(self, network: Path, tokenizer: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Whole batches run side by side, which scales better.
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        try:
            rules = Tokenizer.from_file(tokenizer)
            rules.padding, rules.truncation = None, Truncation(_MAX_TOKENS)
            self._tokenizer = rules.compile()
            self._session = onnxruntime.InferenceSession(network, options, providers=["CPUExecutionProvider"])
            self._inputs = [entry.name for entry in self._session.get_inputs()]
            self.width: int = self._run([self._tokenizer.encode("test").ids]).shape[1]
        except Exception as error:  # Neither library's errors share a narrower base.
            raise ValueError(f"{network} and {tokenizer.name} are not an embedding model: {error}") from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit row for each text."""
        rows: dict[str, int] = {}
        order = [rows.setdefault(prose(text) or ".", len(rows)) for text in texts]
        tokens = [self._tokenizer.encode(text).ids for text in rows]
        batches = list(_batches(tokens))
        vectors = np.empty((len(tokens), self.width), np.float32)
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            results = pool.map(lambda batch: self._run([tokens[row] for row in batch]), batches)
            for batch, result in zip(batches, results, strict=True):
                vectors[batch] = result
        return unit(vectors)[order]

    def _run(self, tokens: list[list[int]]) -> Vectors:
        ids = np.array(tokens, np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return np.asarray(states.mean(axis=1), np.float32)


def _batches(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """Rows of one length each, so that no work goes on padding."""
    by_length: dict[int, list[int]] = {}
    for row, ids in enumerate(tokens):
        by_length.setdefault(len(ids), []).append(row)
    for length, rows in by_length.items():
        size = max(_BATCH_TOKENS // length, 1)
        for start in range(0, len(rows), size):
            yield rows[start : start + size]
