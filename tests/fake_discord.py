"""Discord's gateway and REST API on loopback, as far as unmodified discord.py needs them here."""

import asyncio
import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import asynccontextmanager
from pathlib import Path

import discord
import yarl
from aiohttp import web

from discord_wire import (
    BOT,
    BOT_ROLE,
    FORUM,
    GENERAL,
    GUILD,
    MANAGE,
    MEMBER_RIGHTS,
    MOD_ROLE,
    OFF_TOPIC,
    OWNER,
    STAFF,
    TOKEN,
    VIEW,
    error,
    iso,
    overwrite,
    read_body,
    reply,
    role,
    user,
)


def point_at(url, assign=setattr):
    assign(discord.http.Route, "BASE", f"{url}/api/v10")
    assign(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", yarl.URL(f"{url}/gateway").with_scheme("ws"))


class FakeDiscord:
    def __init__(self, clock=time.time):
        self.clock = clock
        self.channels, self.messages = {}, defaultdict(dict)
        self.member_roles = defaultdict(list, {BOT: [str(BOT_ROLE)]})
        self.guild_state, self.shards, self.close_code = "available", 1, None
        self.identified, self.resumed, self.requests = [], 0, []
        self.acknowledged, self.replies = {}, {}
        self.honour_nonces, self.keep_messages, self.silent_history = True, True, False
        self.after_request = None
        self._faults, self._sockets, self._backlog = [], {}, []
        self._serial, self._sequence = itertools.count(), itertools.count(1)
        self.add_channel(GENERAL, "general")
        self.add_channel(OFF_TOPIC, "off-topic")
        solved = {"id": "7", "name": "Solved", "emoji_name": None, "emoji_id": None}
        self.add_channel(FORUM, "bugs", type=15, available_tags=[solved])
        hidden = [overwrite(GUILD, deny=VIEW), overwrite(BOT_ROLE, VIEW), overwrite(MOD_ROLE, VIEW)]
        self.add_channel(STAFF, "staff", permission_overwrites=hidden)

    async def __aenter__(self):
        app = web.Application(client_max_size=25 * 2**20)
        app.add_routes([web.get("/gateway", self._gateway), web.route("*", "/api/v10/{path:.*}", self._rest)])
        self._runner = web.AppRunner(app, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @asynccontextmanager
    async def run_bot(self, folder=None, tick=None, log=subprocess.PIPE):
        """`chatvane run` in a process of its own, pointed here."""
        script = f"import fake_discord; fake_discord.point_at({self.url!r})\n"
        script += f"from chatvane.app import service; service.TICK = {tick} or service.TICK\n"
        script += "from chatvane.cli.main import main; main()"
        environment = os.environ | {"DISCORD_TOKEN": TOKEN, "PYTHONPATH": str(Path(__file__).parent)}
        process = await asyncio.create_subprocess_exec(
            sys.executable, "-c", script, "run", cwd=folder, env=environment, stderr=log
        )
        try:
            yield process
        finally:
            if process.returncode is None:
                process.kill()
            await process.wait()

    # What happens in the server. While no bot is connected, it shows only in history.

    def snowflake(self, ago=0):
        return (int((self.clock() - ago) * 1000) - discord.utils.DISCORD_EPOCH << 22) + next(
            self._serial
        ) % 2**22

    def add_channel(self, id, name, **fields):
        channel = {"id": str(id), "guild_id": str(GUILD), "name": name, "type": 0, "position": 0}
        self.channels[id] = channel | {"permission_overwrites": []} | fields

    async def change_channel(self, id, **fields):
        self.channels[id] |= fields
        await self.dispatch("THREAD_UPDATE" if self._is_thread(id) else "CHANNEL_UPDATE", self.channels[id])

    async def open_thread(self, parent, name, ago=0, archived=False, **fields):
        id = self.snowflake(ago)
        metadata = {"archived": archived, "auto_archive_duration": 60, "archive_timestamp": iso(self.clock())}
        counts = {"owner_id": "100", "message_count": 0, "member_count": 1, "type": 11} | fields
        self.add_channel(id, name, parent_id=str(parent), thread_metadata=metadata, **counts)
        await self.dispatch("THREAD_CREATE", self.channels[id] | {"newly_created": True})
        return id

    async def delete_channel(self, id):
        await self.dispatch("THREAD_DELETE" if self._is_thread(id) else "CHANNEL_DELETE", self.channels[id])
        del self.channels[id]

    async def say(self, text, author=100, channel=GENERAL, ago=0, bot=False, id=None, **fields):
        id = id or self.snowflake(ago)
        message = {
            "id": str(id), "channel_id": str(channel), "author": user(author, bot), "content": text,
            "timestamp": iso(self.clock() - ago), "edited_timestamp": None, "embeds": [], "attachments": [],
            "mentions": [], "mention_roles": [], "mention_everyone": False, "pinned": False, "type": 0,
        } | fields  # fmt: skip
        if self.keep_messages or author == BOT:
            self.messages[channel][id] = message
        self.channels[channel]["last_message_id"] = str(id)
        await self.dispatch("MESSAGE_CREATE", message | {"member": self._member(author)})
        return id

    async def edit(self, id, channel=GENERAL, **fields):
        if "content" in fields:
            fields["edited_timestamp"] = iso(self.clock())
        self.messages[channel][id] |= fields
        await self.dispatch("MESSAGE_UPDATE", self.messages[channel][id])

    async def delete(self, id, channel=GENERAL):
        del self.messages[channel][id]
        await self.dispatch("MESSAGE_DELETE", {"id": str(id), "channel_id": str(channel)})

    async def interact(self, type, data, member=OWNER, **fields):
        """Returns the interaction's token, under which `acknowledged` and `replies` fill in."""
        id = self.snowflake()
        payload = {
            "id": str(id), "application_id": str(BOT), "type": type, "token": f"token{id}", "version": 1,
            "channel": self.channels[STAFF], "member": self._member(member), "data": data,
            "attachment_size_limit": 10 * 2**20,
        }  # fmt: skip
        await self.dispatch("INTERACTION_CREATE", payload | fields)
        return payload["token"]

    async def slash(self, name, member=OWNER, /, **options):
        given = [{"name": key, "type": 3, "value": value} for key, value in options.items()]
        return await self.interact(2, {"id": "1", "name": name, "type": 1, "options": given}, member)

    async def press(self, message, label, member=OWNER):
        [button] = [b for row in message["components"] for b in row["components"] if b["label"] == label]
        data = {"custom_id": button["custom_id"], "component_type": 2}
        return await self.interact(3, data, member, message=message)

    @property
    def posts(self):
        return [message for message in self.messages[STAFF].values() if message["author"]["id"] == str(BOT)]

    def fail(self, request, status, times=1, *, but_do_it=False):
        """Answers the next requests that match, such as "POST channels", with an error."""
        self._faults += [(request, status, but_do_it)] * times

    def mend(self):
        self._faults.clear()

    # The gateway

    async def dispatch(self, event, data):
        frame = {"op": 0, "t": event, "s": next(self._sequence), "d": {"guild_id": str(GUILD)} | data}
        socket = self._sockets.get(0)
        if socket is None or socket.closed:
            self._backlog.append(frame)
        else:
            await socket.send_str(json.dumps(frame))

    async def catch_up(self, client):
        """Returns once a client in this process has handled all that was sent before."""
        seen = client.wait_for("socket_event_type", check="MARKER".__eq__, timeout=60)
        await self.dispatch("MARKER", {})
        await seen

    async def drop(self, *, resumable):
        """Ends the session. Events until the bot is back are replayed only if it can resume."""
        await self._sockets.pop(0).send_json({"op": 7, "d": None} if resumable else {"op": 9, "d": False})

    async def _gateway(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        async for frame in socket:
            match frame.json():
                case {"op": 1}:
                    await asyncio.sleep(0.2)  # discord.py takes an instant answer for a very late one.
                    await socket.send_json({"op": 11, "d": None})
                case {"op": 2} if self.close_code:
                    await socket.close(code=self.close_code)
                case {"op": 2, "d": identity}:
                    await self._identify(socket, identity)
                case {"op": 6}:
                    self.resumed += 1
                    while self._backlog:
                        await socket.send_json(self._backlog.pop(0))
                    self._sockets[0] = socket
                    await self.dispatch("RESUMED", {})
        return socket

    async def _identify(self, socket, identity):
        shard = identity["shard"][0]
        self.identified.append(identity)
        listed = shard == 0 and self.guild_state != "removed"
        ready = {
            "user": user(BOT, True), "session_id": "session", "shard": identity["shard"],
            "guilds": [{"id": str(GUILD), "unavailable": True}] * listed,
            "resume_gateway_url": f"{self.url}/gateway".replace("http", "ws"),
        }  # fmt: skip
        await socket.send_json({"op": 0, "t": "READY", "s": next(self._sequence), "d": ready})
        self._sockets[shard] = socket
        self._backlog.clear()
        if listed and self.guild_state == "available":
            await self.dispatch("GUILD_CREATE", self.guild())

    def guild(self):
        threads = [c for id, c in self.channels.items() if self._is_thread(id)]
        return {
            "id": str(GUILD),
            "name": "Test",
            "owner_id": str(OWNER),
            "unavailable": False,
            "roles": [
                role(GUILD, "@everyone", MEMBER_RIGHTS),
                role(BOT_ROLE, "Bot"),
                role(MOD_ROLE, "Mod", MANAGE),
            ],
            "members": [self._member(BOT)],
            "channels": [channel for channel in self.channels.values() if channel not in threads],
            "threads": [thread for thread in threads if not thread["thread_metadata"]["archived"]],
        }

    def _is_thread(self, id):
        return "thread_metadata" in self.channels[id]

    def _member(self, id):
        return {"user": user(id, id == BOT), "roles": self.member_roles.get(id, []), "flags": 0}

    # The REST API

    async def _rest(self, request):
        line = f"{request.method} {request.match_info['path']}"
        self.requests.append(line)
        if "/token" not in line and request.headers.get("Authorization") != f"Bot {TOKEN}":
            return error(401)
        fault = next((fault for fault in self._faults if re.match(fault[0], line)), None)
        if fault:
            self._faults.remove(fault)
        if fault and not fault[2]:
            return error(fault[1])
        response = await self._answer(re.split("[ /]", line), request.query, await read_body(request))
        if self.after_request:
            await self.after_request(line)
        return error(fault[1]) if fault else response

    async def _answer(self, path, query, body):
        match path:
            case ["GET", "users", "@me"]:
                return reply(user(BOT, True))
            case ["GET", "oauth2", *_]:
                texts = dict.fromkeys(("name", "description", "icon", "verify_key"), "")
                flags = {"bot_public": False, "bot_require_code_grant": False}
                return reply({"id": str(BOT), "owner": user(OWNER)} | texts | flags)
            case ["GET", "gateway", "bot"]:
                url = f"{self.url}/gateway".replace("http", "ws")
                return reply({"url": url, "shards": self.shards, "session_start_limit": {}})
            case ["PUT", "applications", _, "commands"]:
                return reply([{"id": "1", "application_id": str(BOT), "description": ""} | c for c in body])
            case ["GET", "guilds", _, "members", id]:
                return reply(self._member(int(id)))
            case ["POST", "interactions", id, token, "callback"]:
                self.acknowledged[token] = time.monotonic()
                return reply({"interaction": {"id": id, "type": 2}})
            case ["POST", "webhooks", _, token]:
                self.replies[token] = body
                sent = {
                    "id": "1",
                    "channel_id": str(STAFF),
                    "author": user(BOT, True),
                    "type": 0,
                    "content": "",
                }
                return reply(sent)
            case [method, "channels", id, *rest] if int(id) in self.channels:
                return await self._channel([method, *rest], int(id), query, body)
        return error(404, 10003 if path[1] == "channels" else 0)

    async def _channel(self, path, id, query, body):
        messages = self.messages[id]
        match path:
            case ["GET"]:
                return reply(self.channels[id])
            case ["GET", "messages"]:
                ids = sorted(
                    k for k in messages if int(query.get("after", 0)) < k < int(query.get("before", 2**63))
                )
                page = ids[: int(query["limit"])] if "after" in query else ids[-int(query["limit"]) :]
                return reply([messages[k] for k in reversed(page) if not self.silent_history])
            case ["GET", "messages", _] if self.silent_history:
                return error(403, 50001)
            case ["GET", "messages", key] if int(key) in messages:
                return reply(messages[int(key)])
            case ["GET", *_, "archived", kind]:
                threads = [c for c in self.channels.values() if c.get("parent_id") == str(id)]
                found = [t for t in threads if t["thread_metadata"]["archived"] and kind == "public"]
                return reply({"threads": found, "members": [], "has_more": False})
            case ["POST", "messages"]:
                same = [
                    k for k, m in messages.items() if self.honour_nonces and m.get("nonce") == body["nonce"]
                ]
                fields = body | {"attachments": []}
                if fields.pop("message_reference", None):
                    fields["reply"] = body["message_reference"]["message_id"]
                return reply(messages[same[0] if same else await self.say("", BOT, id, bot=True, **fields)])
            case ["PATCH", "messages", key] if int(key) in messages:
                messages[int(key)] |= body | {
                    "attachments": [],
                    "content": body["content"] or "",
                    "edits": True,
                }
                return reply(messages[int(key)])
        return error(404, 10008)


async def until(condition, seconds=30):
    """Waits for something that another task, thread or process brings about."""
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.01)
    return result
