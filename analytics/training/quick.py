"""The quick network: two convolutions over the careful network's word pieces."""

import torch
from torch import Tensor, nn

from chatvane_analytics.sentiment.opinion import OUTPUTS

_WIDTH = 128


class Quick(nn.Module):
    """Reads a batch of texts of one length."""

    def __init__(self, pretrained: Tensor) -> None:
        """Start from the main directions of `pretrained` vectors, so that rare words mean something."""
        super().__init__()
        centred = pretrained.detach() - pretrained.detach().mean(0)
        vectors = centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:_WIDTH].T
        self.embedding = nn.Embedding(len(vectors), _WIDTH, _weight=0.5 * vectors / vectors.std())
        self.phrases = nn.Linear(3 * _WIDTH, _WIDTH)
        self.context = nn.Linear(_WIDTH, _WIDTH)
        self.clauses = nn.Linear(3 * _WIDTH, _WIDTH)
        self.hidden = nn.Linear(2 * _WIDTH, _WIDTH)
        self.heads = nn.Linear(_WIDTH, OUTPUTS)

    def forward(self, tokens: Tensor) -> Tensor:
        """Return the logits of every head."""
        words = nn.functional.dropout(self.embedding(tokens), 0.1, self.training)
        phrases = self.phrases(_windows(words)).relu()
        # Each clause is read knowing the gist of the whole message, such as a "not" far away.
        gist = self.context(phrases.amax(1, keepdim=True))
        clauses = (self.clauses(_windows(phrases)) + gist).relu() + phrases
        logits: Tensor = self.heads(self.hidden(torch.cat([clauses.amax(1), clauses.mean(1)], 1)).relu())
        return logits

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        """Learn at `rate` throughout."""
        return torch.optim.AdamW(self.parameters(), rate, weight_decay=0.02, fused=True)


def _windows(states: Tensor) -> Tensor:
    """Put each token between its neighbours. A linear layer over that is a convolution, but faster."""
    padded = nn.functional.pad(states, (0, 0, 1, 1))
    return torch.cat([padded[:, :-2], states, padded[:, 2:]], 2)
