"""Destinations outside Discord: Slack, Telegram, e-mail, webhooks and whatever else Apprise reaches."""

import os
from dataclasses import replace
from string import Template

from chatvane.app.answers import Reader
from chatvane.app.delivery import Destination, Posting
from chatvane.config import Config, Notify
from chatvane.errors import ChatvaneError
from chatvane.records import DISCORD, NO_SERVER
from chatvane.render import markdown
from chatvane.render.text import printable
from chatvane.sources import live
from chatvane.store import places, servers
from chatvane.store.database import Database

_SECONDS = 30
_TYPES = {"neutral": "info", "good": "success", "bad": "failure", "warning": "warning"}


class Notifier:
    def __init__(self, name: str, settings: Notify) -> None:
        import apprise

        self.name, self._settings = name, settings
        url = Template(settings.url)
        # Apprise would otherwise keep tokens and caches in files of its own.
        self._apprise = apprise.Apprise(asset=apprise.AppriseAsset(storage_mode="memory"))
        if unset := [name for name in url.get_identifiers() if name.isupper() and name not in os.environ]:
            raise ChatvaneError(f"notify.{name}.url needs the environment variable {unset[0]}. Set it.")
        if not self._apprise.add(url.safe_substitute(os.environ)):
            raise ChatvaneError(
                f"notify.{name}.url is not an address that Apprise knows. "
                "Write it like slack://TOKEN/#channel, tgram://TOKEN/CHAT or json://host/path."
            )
        # Apprise doesn't say which recipient failed, so every retry would go to the others again.
        if sum(map(len, self._apprise)) > 1:
            raise ChatvaneError(
                f"notify.{name}.url has several recipients. Give each a [notify] section of its own or, "
                "for e-mail, put all but the first in cc=."
            )
        if "overflow=" not in settings.url:
            # Apprise would send a long digest whole, and Telegram would refuse it every time.
            for service in self._apprise:
                service.overflow_mode = apprise.OverflowMode.SPLIT

    def server(self, db: Database, config: Config, followed: set[str]) -> str:
        """`followed` holds the live sources' servers. A wrong guess would report that all is quiet."""
        known = (followed | set(servers.known(db, config))) - {NO_SERVER}
        if self._settings.server or len(known) == 1:
            return self._settings.server or known.pop()
        if NO_SERVER in followed:
            return NO_SERVER
        raise ChatvaneError(f"set notify.{self.name}.server, as {len(known)} servers are set up")

    def destination(self, db: Database, server: str, public: frozenset[int]) -> Destination:
        """Besides Discord's `public` places it gets live sources, attached imports and what is listed."""
        listed = {name.removeprefix("#").casefold() for name in self._settings.channels}
        own = {place.pk: place for key in {server, NO_SERVER} for place in places.of_server(db, key)}
        # A thread counts by its id alone: anyone can give one, in any channel, a listed name.
        named = {
            pk
            for pk, p in own.items()
            if p.key.casefold() in listed or (p.thread is None and p.channel.casefold() in listed)
        }
        open_threads = places.open_threads(db, server)
        visible = public | {
            pk
            for pk, place in own.items()
            if pk in named
            or (place.channel_pk in named and (place.source != DISCORD or pk in open_threads))
            or (place.source != DISCORD and (place.server != NO_SERVER or place.source in live.SOURCES))
        }
        alerts, digests = self._settings.alerts, self._settings.digests
        return Destination(f"notify {self.name}", Reader(server, visible), self._send, alerts, digests)

    def _send(self, posting: Posting) -> None:
        """These services can't edit a message, so they get only what is news."""
        if posting.news == "update":
            return
        document = posting.document
        # Services differ in whether they read markup in a title, so it gets none that links or pings.
        title = printable(document.title).translate(str.maketrans("<>[]@", "‹›()＠"))
        body = markdown.render(replace(document, title="")).removeprefix("# ").strip()
        result = self._apprise.notify(body, title, _TYPES[document.tone], "markdown", timeout=_SECONDS)
        if not result:
            raise ChatvaneError(f"notify.{self.name} refused it or did not answer. Check its url.")
