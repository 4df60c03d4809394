"""Failures that users can act on. Each entry point turns them into one message."""


class ChatvaneError(Exception):
    """An expected failure whose text says what to do next."""


def describe(error: BaseException) -> str:
    """For logs and staff. An unexpected failure gives its type alone, as its text may quote a message."""
    return str(error) if isinstance(error, ChatvaneError) else f"an unexpected {type(error).__name__}"
