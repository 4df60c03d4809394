"""Stores a small database of today's format, and its rows. Run it once, when a format is new."""

import json
from pathlib import Path

from chatvane.app import steps
from chatvane.app.answers import Reader, Request, answer
from chatvane.app.delivery import Destination
from chatvane.config import Config, Models
from chatvane.demo import story
from chatvane.pipeline.score import score_all
from chatvane.records import DAY, HOUR, MINUTE
from chatvane.store import database, events, schema, servers

KEY = "0123456789abcdef" * 4
PATH = Path(__file__).with_name(f"{schema.VERSION}.sqlite")
NOW = story.START + 14 * DAY + 17 * HOUR + 20 * MINUTE
ASKED = [
    Request("mark", {"name": "Patch 1.4", "at": "20m"}),
    Request("glossary", {"term": "Hollow King"}),
    Request("correct", {"message": "174", "label": "positive"}),
    Request("privacy", {"action": "forget", "member": "member-39", "yes": True}),
    Request("topics"),
    Request("issues"),
    Request("issues", {"action": "rename", "number": 1, "title": "Renamed by staff"}),
]

config, reader = Config(database=PATH, models=Models(download=False)), Reader("1", None)
PATH.unlink(missing_ok=True)
db = database.connect(PATH, KEY)
servers.update(db, "1", {"timezone": "Europe/Berlin"})
events.apply(db, [m for m in story.read("1").messages if NOW - 3 * DAY < m.time < NOW], live=True)
score_all(db, config)
steps.serve(db, config, Destination("staff", reader, lambda posting: "handle"), NOW)
for request in ASKED:
    answer(db, config, reader, request, NOW)
tables = db.execute(
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '*fts*'"
).fetchall()
counts = {name: db.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for (name,) in tables}
messages = db.execute("SELECT id, text, label FROM messages ORDER BY time").fetchall()
rows = {
    "counts": {name: n for name, n in counts.items() if n and "sqlite_" not in name},
    "messages": messages,
}
PATH.with_suffix(".json").write_text(json.dumps(rows) + "\n", encoding="utf-8")
db.execute("VACUUM")
db.close()
