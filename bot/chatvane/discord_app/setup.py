"""`/setup`: a server's settings, shown with menus to change them."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any
from zoneinfo import available_timezones

import discord
from discord import ChannelType, app_commands

from chatvane import schedule
from chatvane.app.service import Service
from chatvane.config import Sensitivity, Server
from chatvane.discord_app.access import can_read, is_public
from chatvane.discord_app.messages import stateless
from chatvane.discord_app.replies import Replies, caller
from chatvane.discord_app.servers import Servers
from chatvane.errors import ChatvaneError
from chatvane.render.chat_text import escape
from chatvane.sources.discord import Channel
from chatvane.store import outbox, servers

_MENU = 25
_MOST_LISTED = 40
_MOST_WARNINGS = 12
_TEXT = [ChannelType.text, ChannelType.news]
_VOCAL = [ChannelType.voice, ChannelType.stage_voice]
_WATCHABLE = [*_TEXT, *_VOCAL, ChannelType.forum, ChannelType.media, ChannelType.category]
_SCHEDULES = ("daily 09:00", "weekly mon 09:00", "daily 09:00; weekly mon 09:00", "0 9 * * mon-fri", "off")
_FOOTER = (
    "The menus below set what is watched, the staff channel and the role to ping. "
    "Options of /setup change the rest."
)


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())


async def _zone_names(_: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
    wanted = typed.strip().replace(" ", "_").casefold()
    return [app_commands.Choice(name=zone, value=zone) for zone in _zones() if wanted in zone.casefold()][
        :_MENU
    ]


async def _schedules(_: discord.Interaction, typed: str) -> list[app_commands.Choice[str]]:
    offered = dict.fromkeys(filter(None, (typed.strip()[:100], *_SCHEDULES)))
    return [app_commands.Choice(name=text, value=text) for text in offered]


class Setup:
    PREFIX = "setup "

    def __init__(self, service: Service, servers: Servers, replies: Replies) -> None:
        self._service, self._servers, self._replies = service, servers, replies

    def command(self) -> app_commands.Command[Any, ..., None]:
        @app_commands.command(description="Choose what is watched, and where and when Chatvane posts")
        @app_commands.autocomplete(timezone=_zone_names, digest=_schedules)
        @app_commands.describe(
            watch="A channel or category to start watching",
            unwatch="A channel or category to stop watching",
            staff_channel="Where alerts and digests go",
            alert_role="The role that alerts ping",
            timezone="Such as Europe/Berlin",
            digest="daily 09:00, weekly mon 09:00, a cron line, or off",
            sensitivity="How readily alerts are raised",
            retention_days="How long messages are kept",
        )
        async def setup(
            interaction: discord.Interaction,
            watch: discord.abc.GuildChannel | None = None,
            unwatch: discord.abc.GuildChannel | None = None,
            staff_channel: discord.TextChannel | None = None,
            alert_role: discord.Role | None = None,
            timezone: str | None = None,
            digest: str | None = None,
            sensitivity: Sensitivity | None = None,
            retention_days: app_commands.Range[int, 1, 36500] | None = None,
        ) -> None:
            async with self._replies.answering(interaction):
                member = caller(interaction)
                given = {
                    "staff_channel": staff_channel and staff_channel.id,
                    "alert_role": alert_role and alert_role.id,
                    "timezone": timezone,
                    "digest": digest,
                    "sensitivity": sensitivity,
                    "retention_days": retention_days,
                }
                changes: dict[str, object] = {key: value for key, value in given.items() if value is not None}
                if watch or unwatch:
                    dropped, added = self._without(unwatch) if unwatch else ([], [])
                    added += [str(watch.id)] if watch else []
                    changes["channels"] = self._channels(member, dropped, added)
                await self._change(interaction, changes)

        return setup

    async def chosen(self, interaction: discord.Interaction, custom_id: str) -> None:
        """A choice in one of the menus."""
        async with self._replies.answering(interaction, thinking=False):
            member, key = caller(interaction), custom_id.removeprefix(self.PREFIX)
            await self._replies.require_staff(member, "setup")
            data: dict[str, Any] = dict(interaction.data or {})
            if key == "channels":
                offered = [str(channel.id) for channel in self._offered(member)]
                await self._change(interaction, {key: self._channels(member, offered, data["values"])})
            else:
                await self._change(interaction, {key: next(iter(data["values"]), None)})

    def _offered(self, member: discord.Member) -> Sequence[discord.abc.GuildChannel]:
        """The chosen channels that the menu shows. Any others stay as they are when it is used."""
        chosen = map(
            member.guild.get_channel, map(int, self._servers.watching.settings(member.guild).channels)
        )
        return [channel for channel in chosen if channel and channel.permissions_for(member).view_channel][
            :_MENU
        ]

    def _without(self, channel: discord.abc.GuildChannel) -> tuple[list[str], list[str]]:
        """What to drop and add. The category that covers a channel gives way to its other channels."""
        guild, category = channel.guild, channel.category
        if category is None or str(category.id) not in self._servers.watching.settings(guild).channels:
            return [str(channel.id)], []
        others = [other for other in category.channels if other != channel and can_read(other, guild.me)]
        return [str(channel.id), str(category.id)], [str(other.id) for other in others]

    def _channels(self, member: discord.Member, dropped: list[str], added: list[str]) -> list[str]:
        kept = [key for key in self._servers.watching.settings(member.guild).channels if key not in dropped]
        return [key for key in dict.fromkeys([*kept, *added]) if member.guild.get_channel(int(key))]

    async def _change(self, interaction: discord.Interaction, changes: dict[str, object]) -> None:
        member, run = caller(interaction), self._service.workers.run
        guild = member.guild
        if str(changes.get("alert_role")) == str(guild.id):
            raise ChatvaneError("Alerts never ping everyone. Choose a role that only staff hold.")
        if changes:
            await run("lookups", servers.update, str(guild.id), changes)
            await run("lookups", outbox.retry_now, str(guild.id))
            await self._servers.watching.load()
            self._servers.advance(guild)
            await self._servers.inspect_one(guild)
        await interaction.edit_original_response(embed=await self._summary(member), view=self._menus(member))

    async def _summary(self, member: discord.Member) -> discord.Embed:
        guild, watching = member.guild, self._servers.watching
        settings, staff, role = (
            watching.settings(guild),
            watching.staff_channel(guild),
            watching.alert_role(guild),
        )
        watched = watching.channels(guild)
        visible = [channel for channel in watched if channel.permissions_for(member).view_channel]
        warnings = list(self._warnings(guild, watched))
        if staff:
            withheld = await self._servers.access.withheld(staff, visible)
            warnings += [
                f"{c.mention} is left out of alerts and digests: {escape(why)}."
                for c, why in withheld.items()
            ]
        listed = [channel.mention for channel in visible[:_MOST_LISTED]]
        listed += [f"and {len(watched) - len(listed)} more"] * (len(watched) > len(listed))
        lines = [
            f"**Watching:** {' '.join(listed) or 'nothing yet'}",
            f"**Staff channel:** {staff.mention if staff else 'none yet'}",
            f"**Alerts:** {settings.sensitivity} sensitivity, pinging {role.mention if role else 'nobody'}",
            f"**Digest:** {self._digest(settings)}",
            f"**Time zone:** {escape(settings.timezone)}",
            f"**Messages are kept** for {settings.retention_days} days. If the bot is removed, "
            f"they go after {settings.removal_grace_days}.\n",
            *(f"⚠️ {warning}" for warning in warnings[:_MOST_WARNINGS]),
        ]
        if len(warnings) > _MOST_WARNINGS:
            lines.append(f"And {len(warnings) - _MOST_WARNINGS} more, which /status lists.")
        colour = discord.Colour.orange() if warnings else discord.Colour.green()
        embed = discord.Embed(title="Settings", description="\n".join(lines)[:4096], colour=colour)
        return embed.set_footer(text=_FOOTER)

    def _warnings(self, guild: discord.Guild, watched: list[Channel]) -> Iterator[str]:
        staff, role = self._servers.watching.staff_channel(guild), self._servers.watching.alert_role(guild)
        if not watched:
            yield "Choose channels to watch below. Their last 14 days are read at once."
        if mute := self._servers.why_mute(guild):
            yield f"Chatvane can't post in the staff channel: {mute}."
        elif not staff:
            yield "Choose a staff channel below, or no alerts or digests are posted."
        if staff and is_public(staff):
            yield f"Every member can read {staff.mention}, and so will see alerts and digests."
        if staff and role and not (role.mentionable or staff.permissions_for(guild.me).mention_everyone):
            yield f"Alerts can't ping {role.mention} until its settings allow anyone to mention it."
        for channel in watched:
            if not can_read(channel, guild.me):
                yield f"Chatvane can't read {channel.mention} without View Channel and Read Message History."

    def _digest(self, settings: Server) -> str:
        now = self._service.clock()
        due = [schedule.next_after(rule, now, settings.zone) for rule in schedule.rules(settings.digest)]
        return escape(settings.digest[:200]) + (f", next <t:{int(min(due))}:R>" if due else "")

    def _menus(self, member: discord.Member) -> discord.ui.View:
        watching = self._servers.watching
        staff, role = watching.staff_channel(member.guild), watching.alert_role(member.guild)
        return stateless(
            [
                discord.ui.ChannelSelect(
                    custom_id=f"{self.PREFIX}channels",
                    placeholder="Channels or categories to watch",
                    channel_types=_WATCHABLE,
                    min_values=0,
                    max_values=_MENU,
                    default_values=self._offered(member),
                ),
                discord.ui.ChannelSelect(
                    custom_id=f"{self.PREFIX}staff_channel",
                    placeholder="Staff channel for alerts and digests",
                    channel_types=_TEXT,
                    min_values=0,
                    default_values=[staff] if staff else [],
                ),
                discord.ui.RoleSelect(
                    custom_id=f"{self.PREFIX}alert_role",
                    placeholder="Role that alerts ping",
                    min_values=0,
                    default_values=[role] if role else [],
                ),
            ]
        )
