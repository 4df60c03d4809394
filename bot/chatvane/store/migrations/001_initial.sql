-- Times are seconds since the epoch, in UTC. A server of '' is no server.
-- Whatever is derived from a message refers to it with ON DELETE CASCADE, so that it leaves with it.

-- Channels, and threads with their channel as parent.
CREATE TABLE places (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    server TEXT NOT NULL,
    parent INTEGER REFERENCES places ON DELETE CASCADE,
    url TEXT,
    forum_post INTEGER NOT NULL,
    solved INTEGER NOT NULL,
    open_thread INTEGER NOT NULL DEFAULT 0,
    UNIQUE (source, key)
);
CREATE INDEX places_parent ON places (parent);

CREATE TABLE messages (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    place INTEGER NOT NULL REFERENCES places ON DELETE CASCADE,
    id TEXT NOT NULL,
    time REAL NOT NULL,
    author TEXT,
    reply_to TEXT,
    reactions INTEGER NOT NULL,
    bot INTEGER NOT NULL,
    staff INTEGER NOT NULL,
    forwarded INTEGER NOT NULL,
    edited REAL,
    live INTEGER NOT NULL,  -- collected by the running bot, not imported
    variant INTEGER NOT NULL DEFAULT 0,  -- for a table's row, a checksum of its author, text and written time
    model TEXT,             -- the local model's version; NULL while the message waits to be scored
    scored_by TEXT,         -- whose verdict the next four hold: 'local:VERSION', 'llm:MODEL' or 'staff'
    label TEXT,
    score REAL,
    confidence REAL,
    kind TEXT,
    vader REAL,
    negative REAL,
    problem REAL,
    complaint REAL,
    foreign_language INTEGER,
    ambiguity REAL,
    url TEXT,
    text TEXT NOT NULL
);
-- With the time and the variant in the key, two files that both number their rows from 1 lose nothing.
CREATE UNIQUE INDEX messages_identity ON messages (place, id, CAST(time AS INTEGER), variant);
-- Covers counts of mood and people, which then never read a text.
CREATE INDEX messages_time ON messages (time, place, label, kind, author);
-- Finds what has expired without reading the imported archive.
CREATE INDEX messages_live ON messages (time) WHERE live;
-- Rows of a Discord CSV, whose ids are made up.
CREATE INDEX messages_stand_ins ON messages (place, time) WHERE id GLOB '*#*';
CREATE INDEX messages_unscored ON messages (time) WHERE model IS NULL AND NOT bot AND text != '';

CREATE VIRTUAL TABLE messages_fts USING fts5 (
    text, content = messages, content_rowid = pk, columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE TRIGGER messages_inserted AFTER INSERT ON messages BEGIN
    INSERT INTO messages_fts (rowid, text) VALUES (new.pk, new.text);
END;
CREATE TRIGGER messages_deleted AFTER DELETE ON messages BEGIN
    INSERT INTO messages_fts (messages_fts, rowid, text) VALUES ('delete', old.pk, old.text);
END;
CREATE TRIGGER messages_edited AFTER UPDATE OF text ON messages WHEN old.text != new.text BEGIN
    INSERT INTO messages_fts (messages_fts, rowid, text) VALUES ('delete', old.pk, old.text);
    INSERT INTO messages_fts (rowid, text) VALUES (new.pk, new.text);
    UPDATE messages SET model = NULL, scored_by = NULL, label = NULL, score = NULL, confidence = NULL,
        kind = NULL, vader = NULL, ambiguity = NULL WHERE pk = new.pk;
END;

-- Members who asked to be forgotten, as SHA-256 of their id.
CREATE TABLE forgotten (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- Threads whose title a forgotten member wrote or, in Discord, may yet write, as SHA-256 of their source and key.
CREATE TABLE untitled (digest TEXT PRIMARY KEY) WITHOUT ROWID;

-- What /setup chose, as a JSON object of the keys that it set.
CREATE TABLE servers (server TEXT PRIMARY KEY, settings TEXT NOT NULL) WITHOUT ROWID;

-- Sources' cursors and other small facts that outlive a restart.
CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE marks (
    server TEXT NOT NULL,
    name TEXT NOT NULL COLLATE NOCASE,
    time REAL NOT NULL,
    PRIMARY KEY (server, name)
) WITHOUT ROWID;

CREATE TABLE glossary (
    server TEXT NOT NULL,
    term TEXT NOT NULL COLLATE NOCASE,
    label TEXT NOT NULL,
    PRIMARY KEY (server, term)
) WITHOUT ROWID;

-- Sentence embeddings, all by the model that `state` names.
CREATE TABLE vectors (message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE, vector BLOB NOT NULL);

-- Topics and issues. A row outlives its messages, so that a number is never used twice.
CREATE TABLE subjects (
    pk INTEGER PRIMARY KEY,
    server TEXT NOT NULL,
    family TEXT NOT NULL,  -- 'topic' or 'issue'
    number INTEGER NOT NULL,
    muted INTEGER NOT NULL DEFAULT 0,
    fixed REAL,            -- when staff marked the issue fixed
    merged_into INTEGER,   -- the number of the issue that its reports count under
    UNIQUE (server, family, number)
);
CREATE TABLE issue_messages (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    subject INTEGER NOT NULL REFERENCES subjects ON DELETE CASCADE,
    PRIMARY KEY (message, subject)
) WITHOUT ROWID;
CREATE INDEX issue_messages_subject ON issue_messages (subject);

-- The last few ways in which a window was cut into topics, as pairs of message pk and topic number.
-- They hold numbers alone, and a pk is never used again, so a deleted message leaves nothing here.
CREATE TABLE topic_runs (pk INTEGER PRIMARY KEY, server TEXT NOT NULL, pairs BLOB NOT NULL);

-- A title shows only to readers who can see all its sources. It leaves with any one of them or, if
-- staff wrote it, with the last.
CREATE TABLE titles (
    pk INTEGER PRIMARY KEY,
    subject INTEGER NOT NULL REFERENCES subjects ON DELETE CASCADE,
    origin TEXT NOT NULL,  -- 'words', 'llm' or 'staff'
    text TEXT NOT NULL
);
CREATE INDEX titles_subject ON titles (subject);
CREATE TABLE title_sources (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    title INTEGER NOT NULL REFERENCES titles ON DELETE CASCADE,
    PRIMARY KEY (message, title)
) WITHOUT ROWID;
CREATE INDEX title_sources_title ON title_sources (title);
CREATE TRIGGER title_source_deleted AFTER DELETE ON title_sources BEGIN
    DELETE FROM titles WHERE pk = old.title
        AND (origin != 'staff' OR NOT EXISTS (SELECT 1 FROM title_sources WHERE title = old.title));
END;
CREATE TRIGGER subjects_message_edited AFTER UPDATE OF text ON messages WHEN old.text != new.text BEGIN
    DELETE FROM vectors WHERE message = new.pk;
    DELETE FROM issue_messages WHERE message = new.pk;
    DELETE FROM title_sources WHERE message = new.pk;
END;

-- When each member last asked for a summary.
CREATE TABLE catch_ups (
    server TEXT NOT NULL,
    member TEXT NOT NULL,
    time REAL NOT NULL,
    PRIMARY KEY (server, member)
) WITHOUT ROWID;

-- What the LLM may still be asked about. Its verdict, its failure and staff's verdict set ambiguity to 0.
CREATE INDEX messages_ambiguous ON messages (live, time, ambiguity, reactions) WHERE ambiguity > 0;

-- What the LLM saw in a message beyond the columns of `messages`.
CREATE TABLE llm_readings (
    message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE,
    mixed INTEGER NOT NULL,
    sarcasm INTEGER NOT NULL
);
CREATE TABLE aspects (
    message INTEGER NOT NULL REFERENCES llm_readings ON DELETE CASCADE,
    name TEXT NOT NULL,
    label TEXT NOT NULL,
    PRIMARY KEY (message, name)
) WITHOUT ROWID;

-- Replies by the hash of their prompt. Each leaves when any message in that prompt is edited or deleted.
CREATE TABLE llm_cache (key TEXT PRIMARY KEY, time REAL NOT NULL, reply TEXT NOT NULL);
CREATE TABLE llm_sources (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    key TEXT NOT NULL REFERENCES llm_cache ON DELETE CASCADE,
    PRIMARY KEY (message, key)
) WITHOUT ROWID;
CREATE INDEX llm_sources_key ON llm_sources (key);
CREATE TRIGGER llm_source_deleted AFTER DELETE ON llm_sources BEGIN
    DELETE FROM llm_cache WHERE key = old.key;
END;
CREATE TRIGGER llm_source_edited AFTER UPDATE OF text ON messages WHEN old.text != new.text BEGIN
    DELETE FROM llm_readings WHERE message = new.pk;
    DELETE FROM llm_sources WHERE message = new.pk;
END;

-- Tokens by UTC day and purpose. `digest` is the SHA-256 of the member whose share paid, or ''.
CREATE TABLE llm_spending (
    day INTEGER NOT NULL,
    purpose TEXT NOT NULL,
    digest TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (day, purpose, digest)
) WITHOUT ROWID;

-- All that is left of expired messages: counts by place and UTC day, whose noon is `time`.
CREATE TABLE totals (
    time REAL NOT NULL,
    place INTEGER NOT NULL REFERENCES places ON DELETE CASCADE,
    messages INTEGER NOT NULL,
    voices INTEGER NOT NULL,
    negative REAL NOT NULL,
    positive REAL NOT NULL,
    PRIMARY KEY (time, place)
) WITHOUT ROWID;
CREATE INDEX totals_place ON totals (place);

-- Servers that removed the bot, and when.
CREATE TABLE departures (server TEXT PRIMARY KEY, time REAL NOT NULL) WITHOUT ROWID;

-- What is to be posted: a command and its arguments, never text. A later row on a subject updates the first.
CREATE TABLE outbox (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    destination TEXT NOT NULL,
    server TEXT NOT NULL,
    subject TEXT NOT NULL,
    command TEXT NOT NULL,
    arguments TEXT NOT NULL,
    news TEXT NOT NULL,  -- 'urgent', 'news', or 'update' for a silent edit
    queued REAL NOT NULL,
    begun REAL,          -- the first try, recorded before it, so that a retry knows to look for its post
    failures INTEGER NOT NULL DEFAULT 0,
    failed REAL,
    error TEXT,
    sent REAL,
    handle TEXT          -- where the destination put it
);
CREATE INDEX outbox_subject ON outbox (destination, subject);
CREATE INDEX outbox_waiting ON outbox (destination) WHERE sent IS NULL;

-- Spells in which the bot could not see or do something.
CREATE TABLE troubles (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT,         -- NULL: the whole bot
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    label TEXT NOT NULL,
    detail TEXT NOT NULL,
    private INTEGER NOT NULL,  -- the subject is a Discord channel whose name not everyone may see
    since REAL NOT NULL,
    until REAL
);
CREATE INDEX troubles_open ON troubles (server, kind) WHERE until IS NULL;

-- Questions that staff took off the list of unanswered ones.
CREATE TABLE dismissed (message INTEGER PRIMARY KEY REFERENCES messages ON DELETE CASCADE);

-- Each destination, or `watcher`, has its own alerts, raised from what its readers may see.
CREATE TABLE alerts (
    pk INTEGER PRIMARY KEY AUTOINCREMENT,
    server TEXT NOT NULL,
    watcher TEXT NOT NULL,
    raised REAL NOT NULL,
    since REAL NOT NULL,
    usual REAL NOT NULL,  -- unhappy people an hour
    share REAL NOT NULL DEFAULT 1,  -- below 1, only complaints on its subject count
    told REAL NOT NULL,   -- the last notification
    ended REAL,
    quiet_until REAL NOT NULL DEFAULT 0,
    dismissed INTEGER NOT NULL DEFAULT 0,
    acknowledged REAL,
    title TEXT            -- the LLM's
);
CREATE TABLE alert_messages (
    message INTEGER NOT NULL REFERENCES messages ON DELETE CASCADE,
    alert INTEGER NOT NULL REFERENCES alerts ON DELETE CASCADE,
    PRIMARY KEY (message, alert)
) WITHOUT ROWID;
CREATE INDEX alert_messages_alert ON alert_messages (alert);
CREATE TRIGGER alert_message_deleted AFTER DELETE ON alert_messages BEGIN
    UPDATE alerts SET title = NULL WHERE pk = old.alert;
END;
CREATE TRIGGER alert_message_edited AFTER UPDATE OF text ON messages WHEN old.text != new.text BEGIN
    UPDATE alerts SET title = NULL WHERE pk IN (SELECT alert FROM alert_messages WHERE message = new.pk);
END;
-- Where one member has written. Only a query that says `bot = 0` uses it, so others keep to the time index.
CREATE INDEX messages_author ON messages (author, time, place) WHERE bot = 0;
