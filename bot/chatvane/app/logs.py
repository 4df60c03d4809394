"""The running bot's log, which holds no message text and no secrets."""

import logging
import traceback
from typing import Any


class Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        """Where it happened and its type. An exception's own text may quote a message or an address."""
        return "".join([*traceback.format_tb(ei[2]), type(ei[1]).__name__])


def set_up() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    # Libraries log payloads and addresses with secrets in them, so only those known not to are heard.
    logging.getLogger().addHandler(logging.NullHandler())
    for name, level in (("chatvane", "INFO"), ("discord", "WARNING"), ("apscheduler", "ERROR")):
        logger = logging.getLogger(name)
        logger.setLevel(level)
        logger.handlers = [handler]
