"""Choose the settings that make probabilities honest and the cascade cheap, on held-out examples."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from chatvane_analytics.sentiment.cascade import joint_opinion
from chatvane_analytics.sentiment.opinion import HEADS, Opinion
from training.fit import loss
from training.mixture import Floats, Lessons

_TEMPERATURES = np.arange(0.6, 2.5, 0.02)
# The share of messages whose mood or kind may differ from what both networks would have said.
_CHANGED_AT_MOST = 0.01
# The share of chat that is worth an LLM's time.
_AMBIGUOUS_SHARE = 0.15


def cool(heads: nn.Linear, logits: Floats, held_out: Lessons) -> None:
    """Divide each head's weights by the temperature at which it best predicts `held_out`."""
    targets = torch.from_numpy(held_out.targets)
    for number, head in enumerate(HEADS):
        weights = torch.from_numpy(held_out.weights) * torch.eye(len(HEADS))[number]
        losses = [loss(torch.from_numpy(logits) / heat, targets, weights).item() for heat in _TEMPERATURES]
        temperature = _TEMPERATURES[np.argmin(losses)]
        heads.weight.data[head] /= temperature
        heads.bias.data[head] /= temperature


def thresholds(quick: Floats, careful: Floats) -> tuple[float, float]:
    """Return `pass_on_above` and `ambiguous_below`, given both networks' probabilities on chat."""
    alone = [Opinion.of(output) for output in quick.tolist()]
    joint = list(map(joint_opinion, quick.tolist(), careful.tolist()))
    for doubt in np.arange(60, -1, -1) / 100:
        final = [both if first.doubt > doubt else first for first, both in zip(alone, joint, strict=True)]
        if (_classes(final) != _classes(joint)).any(1).mean() <= _CHANGED_AT_MOST:
            break
    confidence = np.quantile([max(opinion.moods) for opinion in final], _AMBIGUOUS_SHARE)
    return float(doubt), round(float(confidence), 2)


def _classes(opinions: Sequence[Opinion]) -> NDArray[np.intp]:
    return np.array([(np.argmax(opinion.moods), np.argmax(opinion.kinds)) for opinion in opinions])
