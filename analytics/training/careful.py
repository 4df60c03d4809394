"""The careful network: a pretrained MiniLM, cut to fit the wheel, with the four heads on top."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from torch import Tensor, nn
from transformers import AutoModel

from chatvane_analytics.sentiment.opinion import OUTPUTS
from chatvane_analytics.sentiment.reading import Reader, read_vocabulary

# MiniLM-L12-H384, trained further for embeddings. MIT licence.
BASE = "intfloat/e5-small-v2"
# Ten of its twelve layers and two thirds of its word pieces fit in 30 MB beside the quick network.
_LAYERS = 10
_PIECES = 21_000
# The lowest layers hardly change in fine-tuning, and freezing them saves their backward pass.
_FROZEN_LAYERS = 2
_LAYER_RATE_DECAY = 0.9


def choose_vocabulary(texts: Sequence[str]) -> list[str]:
    """Keep the commonest word pieces, and every short one, so that any word can be spelled."""
    pieces = read_vocabulary(_base_vocabulary())
    counts = Counter(token for tokens in map(Reader(_base_vocabulary()).tokens, texts) for token in tokens)

    def rank(token: int) -> tuple[bool, int, int]:
        piece = pieces[token]
        special = piece in ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
        needed = special or (piece.isascii() and len(piece.removeprefix("##")) <= 2)
        return not needed, -counts[token], token if piece.isascii() and piece.isalpha() else len(pieces)

    return [pieces[token] for token in sorted(sorted(range(len(pieces)), key=rank)[:_PIECES])]


class Careful(nn.Module):
    """Reads a batch of texts of one length, and averages over their tokens."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        # Dropout's random numbers cost a CPU a third of the time, and a few passes don't overfit.
        self.bert = AutoModel.from_pretrained(
            BASE,
            add_pooling_layer=False,
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
            attn_implementation="eager",  # On short texts the fused kernel's backward pass is slower.
        )
        del self.bert.encoder.layer[_LAYERS:]
        pieces = read_vocabulary(_base_vocabulary())
        tokens = {piece: token for token, piece in enumerate(pieces)}
        kept = self.bert.embeddings.word_embeddings.weight[[tokens[piece] for piece in vocabulary]]
        self.bert.embeddings.word_embeddings = nn.Embedding(len(kept), kept.shape[1], _weight=kept.detach())
        self.bert.embeddings.requires_grad_(False)
        self.bert.encoder.layer[:_FROZEN_LAYERS].requires_grad_(False)
        self.heads = nn.Linear(self.bert.config.hidden_size, OUTPUTS)

    def forward(self, tokens: Tensor) -> Tensor:
        """Return the logits of every head."""
        logits: Tensor = self.heads(self.bert(tokens).last_hidden_state.mean(1))
        return logits

    def optimiser(self, rate: float) -> torch.optim.Optimizer:
        """Learn at `rate` in the top layer, slower below it, and faster in the new heads."""
        groups = [{"params": self.heads.parameters(), "lr": rate * 8}]
        for depth, layer in enumerate(reversed(self.bert.encoder.layer[_FROZEN_LAYERS:])):
            groups.append({"params": layer.parameters(), "lr": rate * _LAYER_RATE_DECAY**depth})
        return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)


def _base_vocabulary() -> Path:
    return Path(hf_hub_download(BASE, "vocab.txt"))
