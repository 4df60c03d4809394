"""The ids of the loopback server, and the shapes that Discord's API gives things."""

import json
from datetime import UTC, datetime

from aiohttp import web

GUILD, BOT, OWNER, BOT_ROLE, MOD_ROLE = 10, 11, 12, 13, 14
GENERAL, STAFF, FORUM, OFF_TOPIC = 20, 21, 22, 23
MANAGE, VIEW, HISTORY = 1 << 5, 1 << 10, 1 << 16
MEMBER_RIGHTS = VIEW | HISTORY | 1 << 11 | 1 << 14 | 1 << 15
TOKEN = "MTE.fake.token"


def iso(moment):
    return datetime.fromtimestamp(moment, UTC).isoformat()


def user(id, bot=False):
    return {"id": str(id), "username": f"user{id}", "discriminator": "0", "avatar": None, "bot": bot}


def overwrite(role, allow=0, deny=0):
    return {"id": str(role), "type": 0, "allow": str(allow), "deny": str(deny)}


def role(id, name, rights=0):
    colours = {"primary_color": 0}
    return {"id": str(id), "name": name, "permissions": str(rights), "mentionable": True, "colors": colours}


def reply(body, status=200):
    """discord.py reads JSON only under this exact content type."""
    headers = {"Content-Type": "application/json", "Via": "loopback"}
    return web.Response(body=json.dumps(body), status=status, headers=headers)


def error(status, code=0):
    return reply({"message": "Refused", "code": code, "retry_after": 0.01, "global": False}, status)


async def read_body(request):
    if request.content_type.startswith("multipart"):
        form = await request.post()
        files = {part.filename: len(part.file.read()) for part in form.values() if hasattr(part, "file")}
        return json.loads(form["payload_json"]) | {"files": files}
    return await request.json() if request.can_read_body else None
