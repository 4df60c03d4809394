"""Failures that users can act on. Each entry point turns them into one message."""


class ChatvaneError(Exception):
    """An expected failure whose text says what to do next."""
