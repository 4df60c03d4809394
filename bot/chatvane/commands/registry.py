"""Every command, described once for both chat and the command line.

A command's code is `run(ctx, **options)` in the module of its name, loaded on first use so that
`--help` stays quick.
"""

from dataclasses import dataclass
from typing import Literal

Where = Literal["both", "cli", "chat"]


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    type: Literal["text", "integer", "number", "flag"] = "text"
    choices: tuple[str, ...] = ()
    required: bool = False
    positional: bool = False
    multiple: bool = False
    """Repeatable on the command line; the command gets a tuple."""
    where: Where = "both"


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    window: str | None = "7d"
    """The default `since`. None: the command takes no window, and its scope covers all time."""
    options: tuple[Option, ...] = ()
    staff: bool = True
    where: Where = "both"


_ALL = (
    Command("mood", "How people feel, where, against the usual, and what drives it"),
    Command(
        "topics",
        "What people are talking about, in what mood, rising or fading",
        options=(Option("number", "Show only this topic, with more messages", "integer", positional=True),),
    ),
    Command(
        "issues",
        "The problems and requests that affect the most people",
        options=(
            Option(
                "action",
                "all lists muted and fixed issues too; the others take a number",
                choices=("all", "show", "rename", "merge", "mute", "fixed", "reopen"),
                positional=True,
            ),
            Option("number", "The issue's number", "integer", positional=True),
            Option("title", "For rename: the new title", positional=True),
            Option("into", "For merge: the number of the issue to keep", "integer"),
        ),
    ),
    Command("recommend", "What to do next, and the evidence for it"),
    Command(
        "unanswered",
        "Questions and problem reports that are still waiting",
        options=(
            Option("dismiss", "Take a question, with its repeats, off the list: its message's id or link"),
            Option("restore", "Put a dismissed question back: its message's id or link"),
            Option("all", "List every one, not only the oldest ten", "flag", where="cli"),
        ),
    ),
    Command(
        "alert",
        "The alerts that were raised, or one of them in full",
        window="30d",
        options=(
            Option("number", "The alert's number", "integer", positional=True),
            Option(
                "action",
                "What its buttons do",
                choices=("acknowledge", "snooze", "dismiss", "undo"),
                positional=True,
            ),
        ),
    ),
    Command(
        "mark",
        "Record an event, such as a patch, to show on charts and to compare around",
        window=None,
        options=(
            Option("name", "What happened, such as Patch 1.4; without it, list the marks", positional=True),
            Option("at", "When: 2h (ago), a date or an ISO time; now unless given"),
            Option("remove", "Remove the mark", "flag"),
        ),
    ),
    Command(
        "compare",
        "Mood and issues before and after a mark",
        window=None,
        options=(
            Option("name", "A mark or a time; the latest mark unless given", positional=True),
            Option("span", "How long each side is, such as 24h; up to 7d unless given"),
        ),
    ),
    Command(
        "search",
        "How often, and in what mood, something is mentioned",
        window="30d",
        options=(Option("query", 'Words, or a "quoted phrase"', required=True, positional=True),),
    ),
    Command("related", "What comes up together, and with complaints", window="30d"),
    Command("segments", "How many members are new, core, drifting or gone", window="30d"),
    Command(
        "digest",
        "The scheduled digest, now",
        options=(Option("report", "Attach the full report as a web page", "flag", where="chat"),),
    ),
    Command(
        "explain",
        "Why a text gets its score",
        window=None,
        options=(
            Option("text", "The text to score", positional=True),
            Option("message", "Or a stored message's id or link"),
            Option("llm", "Ask the LLM now, even if the text is not ambiguous", "flag"),
        ),
    ),
    Command(
        "correct",
        "Set the mood or kind of one message",
        window=None,
        options=(
            Option("message", "The message's id or link", required=True, positional=True),
            Option("label", "Its mood", choices=("negative", "neutral", "positive")),
            Option("kind", "Its kind", choices=("problem", "request", "question", "other")),
            Option("undo", "Go back to the model's score", "flag"),
        ),
    ),
    Command(
        "glossary",
        "List the community's own words, or say what mood one carries",
        window=None,
        options=(
            Option("term", "A word, emoji or phrase, such as War Zone", positional=True),
            Option(
                "mood",
                "What it counts as; neutral unless given",
                choices=("negative", "neutral", "positive", "remove"),
                positional=True,
            ),
        ),
    ),
    Command("status", "Whether the bot is seeing everything, and what the LLM has cost", window="24h"),
    Command("summary", "What you missed", window="24h", staff=False),
    Command(
        "foryou",
        "Threads and channels that may interest you",
        window="all",
        staff=False,
        options=(
            Option(
                "member",
                "An author's id, as `export` gives it; repeat for several",
                multiple=True,
                where="cli",
            ),
        ),
    ),
    Command(
        "privacy",
        "What is held on you, a copy of it, or forget me",
        window=None,
        staff=False,
        options=(
            Option("action", "What to do", choices=("show", "download", "forget"), positional=True),
            Option("member", "A Discord user id, or an author as `export` gives it", where="cli"),
            Option("yes", "Forget without asking again", "flag"),
        ),
    ),
    Command(
        "report",
        "One self-contained web page for the product team",
        window="30d",
        options=(Option("names", "Keep the @names that quoted messages mention", "flag"),),
        where="cli",
    ),
    Command(
        "backtest",
        "The alerts that stored history would have raised",
        window="all",
        options=(Option("sensitivity", "List this one's alerts", choices=("low", "normal", "high")),),
        where="cli",
    ),
    Command(
        "cluster",
        "Cluster the window's messages with a method of your choice",
        options=(
            Option(
                "method",
                "kmeans unless given",
                choices=("kmeans", "ward", "average", "divisive", "dbscan", "gmm", "lda"),
            ),
            Option(
                "vectors",
                "tfidf unless given; count for lda, and labels for hamming",
                choices=("count", "tfidf", "chars", "embedding", "labels"),
            ),
            Option(
                "distance",
                "cosine where the method allows it, else euclidean",
                choices=("euclidean", "manhattan", "cosine", "hamming"),
            ),
            Option("k", "How many clusters; chosen unless given", "integer"),
            Option("choose", "How to choose k; elbow unless given", choices=("elbow", "silhouette")),
            Option("max_k", "The largest k to try; 20 unless given", "integer"),
            Option("eps", "For dbscan: the radius of a neighbourhood; chosen unless given", "number"),
        ),
        where="cli",
    ),
)
COMMANDS = {command.name: command for command in _ALL}
