"""The simpler models that the shipped one is compared with. They judge mood alone."""

import copy
import pickle
import random
from collections.abc import Callable, Iterator, Sequence
from string import punctuation
from typing import NamedTuple

import torch
from gensim.models import Word2Vec
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from torch import Tensor, nn
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from chatvane_analytics.sentiment.opinion import MOOD, OUTPUTS
from chatvane_analytics.sentiment.reading import Reader
from chatvane_analytics.sentiment.score import LABELS, Label
from chatvane_analytics.sentiment.vader import Vader
from training.corpus import Example
from training.fit import fit, loss, predict
from training.measure import label_of
from training.mixture import Lessons, lessons

_WIDTH = 100
_EPOCHS = 5


class Contender(NamedTuple):
    """A trained model from normalised texts to moods, and its size in bytes."""

    name: str
    moods: Callable[[Sequence[str]], list[Label]]
    size: int
    curve: Sequence[tuple[float, float]] = ()
    """The training and the held-out loss after each epoch."""


def lexicons() -> Iterator[Contender]:
    """VADER's word list added up, and VADER with its rules."""
    lexicon, vader = SentimentIntensityAnalyzer().lexicon, Vader()

    def summed(text: str) -> float:
        return float(sum(lexicon.get(word.strip(punctuation), 0) for word in text.lower().split()))

    size = len(pickle.dumps(lexicon))
    yield Contender("Summed lexicon", lambda texts: [label_of(summed(text)) for text in texts], size)
    yield Contender("VADER", lambda texts: [label_of(vader.compound(text)) for text in texts], size)


def bags_of_words(train: Sequence[Example]) -> Iterator[Contender]:
    """Classic classifiers over TF-IDF of words, marks and their pairs."""
    words = TfidfVectorizer(token_pattern=r"\w+|[^\w\s]", ngram_range=(1, 2), min_df=2, sublinear_tf=True)
    vectors = words.fit_transform([example.text for example in train])
    classifiers = {
        "Naive Bayes": MultinomialNB(alpha=0.5, fit_prior=False),
        "Linear SVM": LinearSVC(C=0.2, class_weight="balanced", random_state=0),
        "k-nearest neighbours": KNeighborsClassifier(25, weights="distance", metric="cosine"),
    }
    for name, classifier in classifiers.items():
        model = make_pipeline(
            words, classifier.fit(vectors, [LABELS[example.mood or 0] for example in train])
        )
        yield Contender(name, model.predict, len(pickle.dumps(model)))


class _Small(nn.Module):
    """A convolution, an LSTM or both over word vectors, and the maximum over the text."""

    def __init__(self, vectors: Tensor, *, convolution: bool, lstm: bool) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(vectors), _WIDTH, _weight=vectors.clone())
        self.convolution = nn.Conv1d(_WIDTH, _WIDTH, 3, padding=1) if convolution else None
        self.lstm = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True) if lstm else None
        self.heads = nn.Linear(_WIDTH, OUTPUTS)

    def forward(self, tokens: Tensor) -> Tensor:
        states = nn.functional.dropout(self.embedding(tokens), 0.2, self.training)
        if self.convolution:
            states = self.convolution(states.mT).mT.relu()
        if self.lstm:
            states = self.lstm(states)[0]
        logits: Tensor = self.heads(states.amax(1))
        return logits


def networks(
    train: Sequence[Example], held_out: Sequence[Example], unlabelled: Sequence[str], reader: Reader
) -> Iterator[Contender]:
    """Small networks over word2vec vectors of the shipped word pieces, each at its best epoch."""
    taught, checked = _moods_only(train, reader), _moods_only(held_out, reader)
    sentences = taught.tokens + [reader.tokens(text) for text in unlabelled]
    learnt = Word2Vec(sentences, vector_size=_WIDTH, min_count=2, workers=1, seed=0).wv
    vectors = torch.zeros(reader.vocabulary_size, _WIDTH)
    vectors[learnt.index_to_key] = torch.tensor(learnt.vectors)
    for name in ("CNN", "LSTM", "CNN-LSTM"):
        torch.manual_seed(0)
        network = _Small(vectors, convolution="CNN" in name, lstm="LSTM" in name)
        yield _trained(name, network, taught, checked, reader)


def _trained(name: str, network: nn.Module, taught: Lessons, checked: Lessons, reader: Reader) -> Contender:
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3, fused=True)
    targets, weights = torch.from_numpy(checked.targets), torch.from_numpy(checked.weights)
    curve, epochs = [], {}
    for training in fit(network, optimiser, taught, random.Random(0), batch=64, pieces=3, epochs=_EPOCHS):
        logits = torch.from_numpy(predict(network, checked.tokens))
        validation = loss(logits, targets, weights).item() / len(targets)
        curve.append((training, validation))
        epochs[validation] = copy.deepcopy(network)
    best = epochs[min(epochs)]

    def moods(texts: Sequence[str]) -> list[Label]:
        logits = predict(best, [reader.tokens(text) for text in texts])
        return [LABELS[mood] for mood in logits[:, MOOD].argmax(1)]

    return Contender(name, moods, sum(weights.nbytes for weights in best.parameters()), curve)


def _moods_only(examples: Sequence[Example], reader: Reader) -> Lessons:
    taught = lessons(examples, reader)
    taught.weights[:, 1:] = 0
    return taught
