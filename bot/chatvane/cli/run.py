"""`chatvane run`: one bot for a database, until it is told to stop."""

import asyncio
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click
from filelock import FileLock, Timeout

from chatvane.app import logs
from chatvane.app.service import Service
from chatvane.cli.session import Session, pass_session, shared_options
from chatvane.config import Config
from chatvane.errors import ChatvaneError
from chatvane.sources import live

log = logging.getLogger(__name__)

# Seconds. SQLite and ONNX Runtime give up the interpreter lock for every row and message. At the default
# of 5 ms to get it back, one busy analysis thread would slow writing and scoring to 200 messages a second.
_SWITCH_INTERVAL = 0.0005


@click.command("run")
@shared_options
@pass_session
def command(session: Session) -> None:
    config, token = (
        session.config,
        os.environ.get("DISCORD_TOKEN", "").strip().strip("\"'").removeprefix("Bot "),
    )
    if not token and not live.followers(config):
        raise ChatvaneError(
            "Set DISCORD_TOKEN to the bot's token, from the Bot page of Discord's developer portal. "
            "To run without Discord, add a live source to the config."
        )
    if not token.isascii() or any(map(str.isspace, token)):
        raise ChatvaneError("DISCORD_TOKEN is not a token. Copy it again from Discord's developer portal.")
    with _only_one(config):
        logs.set_up()
        if not token:
            log.info("There is no DISCORD_TOKEN, so only the live sources are followed")
        if not token and not config.notify:
            log.warning("Alerts and digests have nowhere to go. Add a [notify] section to the config")
        sys.setswitchinterval(_SWITCH_INTERVAL)
        service = Service(config)
        asyncio.run(_run(service, token))
    log.info("Stopped")
    if service.workers.busy:
        # Python would wait for a thread that is stuck on an LLM. What it was doing is safe to interrupt.
        os._exit(0)


@contextmanager
def _only_one(config: Config) -> Iterator[None]:
    """Holds a lock that the system releases however the process ends."""
    if not config.database.parent.is_dir():
        raise ChatvaneError(f"The folder of the database {config.database} does not exist. Create it.")
    try:
        with FileLock(f"{config.database.resolve()}-lock", timeout=0):
            yield
    except Timeout:
        raise ChatvaneError(
            f"Another `chatvane run` is using {config.database}. Stop it first, or both would post."
        ) from None


async def _run(service: Service, token: str) -> None:
    if task := asyncio.current_task():
        # Windows has no such handlers, but asyncio.run cancels the task on Ctrl-C there too.
        with suppress(NotImplementedError):
            for stop in (signal.SIGTERM, signal.SIGINT):
                asyncio.get_running_loop().add_signal_handler(stop, task.cancel)
    with suppress(asyncio.CancelledError):
        if not token:
            async with service.running():
                await asyncio.Event().wait()
        from chatvane.discord_app.client import Bot

        bot = Bot(service)
        async with service.running(), bot:
            await bot.serve(token)
