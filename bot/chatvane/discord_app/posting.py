"""Posting alerts, digests and notices in a staff channel, once each."""

import asyncio
from datetime import UTC, datetime

import discord

from chatvane.app.delivery import Posting
from chatvane.discord_app.coverage import NETWORK_ERRORS
from chatvane.discord_app.messages import parts
from chatvane.document import Document
from chatvane.errors import ChatvaneError
from chatvane.records import MINUTE
from chatvane.render import embeds
from chatvane.render.embeds import ChatMessage

_NEEDED = ("view_channel", "send_messages", "embed_links", "read_message_history")
# How far the local clock may be from Discord's, and how many messages may follow a try, for its post
# still to be found.
_SKEW = 10 * MINUTE
_MOST_SEARCHED = 2000


def obstacle(channel: discord.TextChannel) -> str | None:
    """Why the bot can't post there."""
    held = channel.permissions_for(channel.guild.me)
    missing = [name.replace("_", " ").title() for name in _NEEDED if not getattr(held, name)]
    return f"give Chatvane {' and '.join(missing)} there" if missing else None


def _only(roles: list[discord.Role]) -> discord.AllowedMentions:
    return discord.AllowedMentions(everyone=False, users=False, roles=roles, replied_user=False)


class Poster:
    def __init__(self, channel: discord.TextChannel, role: discord.Role | None) -> None:
        self._channel, self._role = channel, role
        self._loop = asyncio.get_running_loop()
        self._obstacle = obstacle(channel)
        self._attach = channel.permissions_for(channel.guild.me).attach_files

    def send(self, posting: Posting) -> str | None:
        """Called in a worker thread, which does the rendering and leaves the requests to the event loop."""
        if self._obstacle:
            raise ChatvaneError(f"Chatvane can't post in the staff channel; {self._obstacle}.")
        message = embeds.render(posting.document, attach=self._attach)
        try:
            return asyncio.run_coroutine_threadsafe(self._send(posting, message), self._loop).result()
        except discord.HTTPException as error:
            raise ChatvaneError(f"Discord answered {error.status}, with error code {error.code}.") from error
        except NETWORK_ERRORS as error:
            raise ChatvaneError("Discord could not be reached.") from error

    async def _send(self, posting: Posting, message: ChatMessage) -> str | None:
        channel_id, _, message_id = (posting.replaces or "").partition("/")
        # A post in an earlier staff channel is left alone: this one's readers may be allowed more.
        if channel_id != str(self._channel.id):
            return await self._post(posting, message)
        original, new = self._channel.get_partial_message(int(message_id)), parts(message)
        try:
            # The mention stays, or Discord would clear the badge that it put on the channel.
            await original.edit(
                content=self._role.mention if self._role else None,
                embeds=new.embeds,
                attachments=new.files,
                view=new.view,
                allowed_mentions=_only([self._role] if self._role else []),
            )
        except discord.NotFound:
            # Staff deleted it, so only something worse brings it back.
            return await self._post(posting, message) if posting.news == "urgent" else posting.replaces
        if posting.news == "urgent":
            # An edit notifies nobody.
            pointer = Document(f"Update: {posting.document.title}", [], tone=posting.document.tone)
            await self._post(posting, embeds.render(pointer), original.to_reference(fail_if_not_exists=False))
        return posting.replaces

    async def _post(
        self, posting: Posting, message: ChatMessage, reply_to: discord.MessageReference | None = None
    ) -> str:
        """The nonce stops a double post for a few minutes. After that the footer finds the first."""
        footer = f"Post {posting.reference}"
        posted = await self._find(footer, posting.tried) if posting.tried is not None else None
        if posted is None:
            new = parts(message)
            last = new.embeds[-1]
            last.set_footer(text=f"{last.footer.text or ''} {footer}".strip())
            roles = [self._role] if self._role and posting.news == "urgent" else []
            posted = await self._channel.send(
                # A phone's notification shows the content alone.
                f"{roles[0].mention} {new.embeds[0].title}" if roles else None,
                embeds=new.embeds,
                files=new.files,
                view=new.view,
                nonce=posting.reference,
                reference=reply_to,  # type: ignore[arg-type]  # None is the default, but no overload says so.
                allowed_mentions=_only(roles),
            )
        return handle(posted)

    async def _find(self, footer: str, tried: float) -> discord.Message | None:
        after = datetime.fromtimestamp(tried - _SKEW, UTC)
        async for message in self._channel.history(limit=_MOST_SEARCHED, after=after):
            ours = message.author.id == self._channel.guild.me.id
            if ours and any((embed.footer.text or "").endswith(footer) for embed in message.embeds):
                return message
        return None


def handle(message: discord.Message) -> str:
    return f"{message.channel.id}/{message.id}"
