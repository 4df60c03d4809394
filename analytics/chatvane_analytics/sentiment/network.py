"""Run one of the model's two networks on one message."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

# Where each head's probabilities lie in a network's output. The last two are (no, yes).
MOOD, KIND, COMPLAINT, FOREIGN = HEADS = (slice(0, 3), slice(3, 7), slice(7, 9), slice(9, 11))
OUTPUTS = FOREIGN.stop


class Opinion(NamedTuple):
    """A network's probabilities, in the order of `LABELS` and `KINDS`."""

    moods: Sequence[float]
    kinds: Sequence[float]
    complaint: float
    foreign: float

    @classmethod
    def of(cls, output: Sequence[float]) -> "Opinion":
        """Split a network's output into its heads."""
        return cls(output[MOOD], output[KIND], output[COMPLAINT][1], output[FOREIGN][1])

    @property
    def doubt(self) -> float:
        """The chance of being wrong on the head that is least sure."""
        return 1 - min(
            max(self.moods),
            max(self.kinds),
            max(self.complaint, 1 - self.complaint),
            max(self.foreign, 1 - self.foreign),
        )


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
