"""Run one of the model's two networks on one message."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from chatvane_analytics.sentiment.opinion import OUTPUTS


class Network:
    """An ONNX graph from token ids to probabilities. One instance can serve many threads.

    It reads one message a run. In a batch, int8 scales and float rounding would depend on the
    neighbours, and a message would score differently live and on import.
    """

    def __init__(self, path: Path, vocabulary_size: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every message length.
        options.log_severity_level = 4  # Failures are raised, so don't print them as well.
        try:
            self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
            outputs = len(self.run([0, vocabulary_size - 1]))
        except Exception as error:  # ONNX Runtime's errors share no narrower base.
            raise ValueError(f"{path} is not a network for this vocabulary: {error}") from error
        if outputs != OUTPUTS:
            raise ValueError(f"{path} gives {outputs} probabilities instead of {OUTPUTS}.")

    def run(self, tokens: Sequence[int]) -> list[float]:
        """Return the probabilities of every head, end to end."""
        feed = {"tokens": np.array([tokens], dtype=np.int64)}
        output: list[float] = self._session.run(["probabilities"], feed)[0][0].tolist()
        return output
