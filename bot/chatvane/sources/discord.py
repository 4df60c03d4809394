"""discord.py's channels and messages as records."""

import re

import discord

from chatvane.records import DISCORD, Edit, Message, Place

Channel = discord.TextChannel | discord.ForumChannel | discord.VoiceChannel | discord.StageChannel
"""The kinds that hold messages, themselves or in threads."""

# Joins, pins, poll results and the stub that points from a thread at its first message are not chat.
_CHAT = (discord.MessageType.default, discord.MessageType.reply)
_COMMAND_REPLIES = (discord.MessageType.chat_input_command, discord.MessageType.context_menu_command)
_SOLVED = re.compile(r"(?<!not )\b(solved|resolved|answered|fixed|closed|done|completed)\b", re.IGNORECASE)
_STAFF = discord.Permissions(manage_guild=True, manage_messages=True, moderate_members=True)


def place(channel: Channel | discord.Thread) -> Place:
    key, server = str(channel.id), str(channel.guild.id)
    url = f"https://discord.com/channels/{server}/{key}/"
    if not isinstance(channel, discord.Thread):
        return Place(DISCORD, key, channel.name, server, url=url)
    return Place(
        DISCORD,
        key,
        channel.name,
        server,
        parent=place(channel.parent) if channel.parent else None,
        url=url,
        forum_post=isinstance(channel.parent, discord.ForumChannel),
        solved=any(_SOLVED.search(tag.name) for tag in channel.applied_tags),
        open_thread=not channel.is_private(),
    )


def is_chat(message: discord.Message) -> bool:
    return message.type in _CHAT or message.type in _COMMAND_REPLIES


def by_bot(message: discord.Message) -> bool:
    return message.author.bot or message.author.system or message.webhook_id is not None


def is_blank(message: discord.Message) -> bool:
    """Nobody can send such a message: Discord has withheld its content."""
    parts = (message.attachments, message.embeds, message.stickers, message.poll)
    return not (message.content or message.message_snapshots or any(parts))


def is_staff(author: discord.User | discord.Member) -> bool:
    return isinstance(author, discord.Member) and bool(author.guild_permissions.value & _STAFF.value)


def text(message: discord.Message) -> str:
    parts = [message.content, *(snapshot.content for snapshot in message.message_snapshots)]
    if message.poll:
        parts.append(message.poll.question)
    # A forum post shares its id with its first message, whose point is often in the title alone.
    opens_post = isinstance(message.channel, discord.Thread) and message.id == message.channel.id
    if opens_post and not message.content.startswith(title := getattr(message.channel, "name", "")):
        parts.insert(0, title)
    return "\n".join(filter(None, parts))


def record(message: discord.Message, where: Place) -> Message:
    reply = message.reference if message.type is discord.MessageType.reply else None
    return Message(
        where,
        str(message.id),
        message.created_at.timestamp(),
        text(message),
        str(message.author.id),
        reply_to=str(reply.message_id) if reply and reply.message_id else None,
        reactions=sum(reaction.count for reaction in message.reactions),
        bot=by_bot(message),
        staff=is_staff(message.author),
        forwarded=bool(message.message_snapshots),
        edited=_edited(message),
    )


def edit(message: discord.Message) -> Edit:
    return Edit(DISCORD, str(message.channel.id), str(message.id), text(message), _edited(message))


def _edited(message: discord.Message) -> float | None:
    return message.edited_at.timestamp() if message.edited_at else None
