"""Whether everyone who can read one channel can read another, worked out from roles and overwrites.

The bot has no list of members, so it allows for a member with any set of roles. If some set sees the
staff channel but not the other, so does a pair out of it: the role that grants the first and the role
that denies the second. Trying every pair is therefore exact.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

import discord

_VIEW = discord.Permissions(view_channel=True).value
_READ = discord.Permissions(view_channel=True, read_message_history=True).value
_CONNECT = discord.Permissions(connect=True).value
_ADMINISTRATOR = discord.Permissions(administrator=True).value
_RELEVANT = _READ | _CONNECT | _ADMINISTRATOR

Vocal = discord.VoiceChannel | discord.StageChannel
"""Reading their chat takes Connect as well."""


class Gate:
    """Who gets into a channel. discord.py answers that for a member, but not for a set of roles."""

    def __init__(self, channel: discord.abc.GuildChannel, *, history: bool = True) -> None:
        self._everyone = channel.guild.default_role
        self._needs = _VIEW
        if history:
            self._needs = _READ | (_CONNECT if isinstance(channel, Vocal) else 0)
        # The public `overwrites` builds an object flag by flag, which would stall a large server's loop.
        bearing = [rule for rule in channel._overwrites if (rule.allow | rule.deny) & self._needs]
        self._overwrites = {rule.id: (rule.allow & self._needs, rule.deny & self._needs) for rule in bearing}
        self.members = {rule.id for rule in bearing if rule.is_member()}
        """Those with an overwrite of their own that bears on reading."""
        bot = {channel.guild.me.id, role.id if (role := channel.guild.self_role) else 0}
        self.admits_all = self.admits([]) and not any(
            deny for target, (_, deny) in self._overwrites.items() if target not in bot
        )

    def overwrite(self, target: int | None) -> tuple[int, int]:
        return self._overwrites.get(target or 0, (0, 0))

    def admits(self, roles: Iterable[discord.Role], member: int | None = None) -> bool:
        granted, allow, deny = self._everyone.permissions.value, 0, 0
        for role in roles:
            granted |= role.permissions.value
            if not role.is_default():
                allow, deny = allow | self.overwrite(role.id)[0], deny | self.overwrite(role.id)[1]
        if granted & _ADMINISTRATOR:
            return True
        for allowed, denied in (self.overwrite(self._everyone.id), (allow, deny), self.overwrite(member)):
            granted = granted & ~denied | allowed
        return granted & self._needs == self._needs


def shut_out(
    roles: Sequence[discord.Role],
    destination: Gate,
    source: Gate,
    member: int | None = None,
    own: Sequence[discord.Role] = (),
) -> tuple[discord.Role, ...] | None:
    """Roles whose holder would see the destination but not the source, if there are any.

    A particular `member` has their overwrites too, and the roles that are their `own`.
    """
    # Most roles are alike in this, which keeps a server of 250 roles to a handful of pairs.
    distinct = {
        (role.permissions.value & _RELEVANT, destination.overwrite(role.id), source.overwrite(role.id)): role
        for role in roles
        if not role.is_default()
    }
    singles = [(role,) for role in distinct.values()]
    for held in ((), *singles, *combinations(distinct.values(), 2)):
        if destination.admits([*held, *own], member) and not source.admits([*held, *own], member):
            return held
    return None
