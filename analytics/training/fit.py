"""Train a network from token ids to the logits of every head, on a CPU."""

import itertools
import random
import time
from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from chatvane_analytics.sentiment.opinion import HEADS, OUTPUTS
from training.mixture import Floats, Lessons

_WARM_UP = 0.06
# Where the processor has bfloat16, training is three times as fast. Emulated, it is far slower.
_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()


def batches(tokens: Sequence[list[int]], size: int, rng: random.Random) -> list[list[int]]:
    """Group row numbers so that a batch holds texts of one length, and needs no padding or mask."""
    rows = sorted(range(len(tokens)), key=lambda row: (len(tokens[row]), rng.random()))
    groups = []
    for _, same_length in itertools.groupby(rows, key=lambda row: len(tokens[row])):
        run = list(same_length)
        groups += [run[start : start + size] for start in range(0, len(run), size)]
    rng.shuffle(groups)
    return groups


def fit(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    lessons: Lessons,
    rng: random.Random,
    *,
    batch: int,
    pieces: int = 1,
    epochs: int = 1,
) -> Iterator[float]:
    """Train with a rate that rises and then falls to zero, and yield each epoch's mean loss.

    A step adds up `pieces` batches, since one length alone is mostly one source.
    """
    plans = [batches(lessons.tokens, batch, rng) for _ in range(epochs)]
    steps = epochs * -(-len(plans[0]) // pieces)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), (steps - step) / (1 - _WARM_UP) / steps)
    )
    targets, weights = torch.from_numpy(lessons.targets), torch.from_numpy(lessons.weights)
    reported = time.monotonic()
    for plan in plans:
        network.train()
        total, seen = 0.0, 0
        for number, rows in enumerate(plan, 1):
            cost = loss(_logits(network, lessons.tokens, rows), targets[rows], weights[rows])
            torch.autograd.backward(cost / (batch * pieces))
            total, seen = total + cost.item(), seen + len(rows)
            if number % pieces == 0 or number == len(plan):
                nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
                optimiser.step()
                optimiser.zero_grad()
                schedule.step()
            if time.monotonic() - reported > 60:
                reported = time.monotonic()
                print(f"  {seen:,} of {len(targets):,} messages, loss {total / seen:.3f}", flush=True)
        yield total / seen


def loss(logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
    """Sum the weighted cross-entropy of every head over a batch."""
    by_head = [-(targets[:, head] * logits[:, head].log_softmax(1)).sum(1) for head in HEADS]
    return (torch.stack(by_head, 1) * weights).sum()


@torch.no_grad()
def predict(network: nn.Module, tokens: Sequence[list[int]]) -> Floats:
    """Return the logits of each text."""
    network.eval()
    logits = np.zeros((len(tokens), OUTPUTS), np.float32)
    for rows in batches(tokens, 64, random.Random(0)):
        logits[rows] = _logits(network, tokens, rows).numpy()
    return logits


def _logits(network: nn.Module, tokens: Sequence[list[int]], rows: list[int]) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=_BFLOAT16):
        logits: Tensor = network(torch.tensor([tokens[row] for row in rows]))
    return logits.float()
