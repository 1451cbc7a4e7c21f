-- Times are UTC text that sorts in order. Addresses and other structured values are JSON.

CREATE TABLE state (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- Owners who paired. Those named in the config are not copied here.
CREATE TABLE owners (platform TEXT NOT NULL, user TEXT NOT NULL, PRIMARY KEY (platform, user)) STRICT;

CREATE TABLE chats (
    id INTEGER PRIMARY KEY,
    address TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    direct INTEGER NOT NULL,
    since TEXT NOT NULL
) STRICT;

CREATE TABLE inbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,
    address TEXT NOT NULL,
    who TEXT NOT NULL,
    grants TEXT NOT NULL,
    depth INTEGER NOT NULL,
    bounds TEXT,
    root INTEGER REFERENCES inbox (id) ON DELETE CASCADE,
    body TEXT NOT NULL,
    sent_at TEXT NOT NULL,
    received_at TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'received'
        CHECK (state IN ('received', 'prepared', 'running', 'done', 'failed')),
    attempts INTEGER NOT NULL DEFAULT 0,
    heard TEXT,
    hooked TEXT,
    receipt TEXT,
    sequel TEXT,
    -- Whether its sequel's run has yet to end.
    waiting INTEGER NOT NULL DEFAULT 0,
    -- Why nothing was sent.
    silence TEXT,
    ended_at TEXT
) STRICT;
CREATE INDEX inbox_open ON inbox (id) WHERE ended_at IS NULL;
CREATE INDEX inbox_root ON inbox (root) WHERE root IS NOT NULL;
CREATE INDEX inbox_raised ON inbox (body ->> '$.call.action', body ->> '$.call.args.name') WHERE who = '"biseo"';

CREATE TABLE outbox (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Null only for the notice that stands in for lapsed replies.
    event INTEGER REFERENCES inbox (id) ON DELETE CASCADE,
    address TEXT NOT NULL,
    -- Random, so that an old button or nonce never means something in another database.
    token TEXT NOT NULL UNIQUE,
    reply TEXT NOT NULL,
    -- Whether the reply has a button, a numbered list or a question left to answer.
    open INTEGER NOT NULL,
    reply_to TEXT,
    -- The reply whose message this one is added to, in place of a message of its own.
    amends INTEGER REFERENCES outbox (id) ON DELETE SET NULL,
    -- 'returned' went back to the agent that called a tool; 'noted' is only for the chat's next turn.
    state TEXT NOT NULL CHECK (state IN ('pending', 'sent', 'lapsed', 'refused', 'returned', 'noted')),
    chunks_sent INTEGER NOT NULL DEFAULT 0,
    created_at TEXT NOT NULL
) STRICT;
CREATE INDEX outbox_pending ON outbox (address, id) WHERE state = 'pending';
CREATE INDEX outbox_undelivered ON outbox (created_at) WHERE state IN ('lapsed', 'refused');
CREATE INDEX outbox_open ON outbox (address, created_at) WHERE open;
CREATE INDEX outbox_event ON outbox (event);
CREATE INDEX outbox_amends ON outbox (amends) WHERE amends IS NOT NULL;

-- The platform's message for each delivered chunk.
CREATE TABLE deliveries (
    reply INTEGER NOT NULL REFERENCES outbox (id) ON DELETE CASCADE,
    chunk INTEGER NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (reply, chunk)
) STRICT, WITHOUT ROWID;
CREATE INDEX deliveries_message ON deliveries (message);

-- A month of tries at sending an iMessage. `guid` is set once Messages has taken it, and `open` says
-- whether a bare number still reaches its choices.
CREATE TABLE imessage_sent (
    id INTEGER PRIMARY KEY,
    chat TEXT NOT NULL,
    nonce TEXT NOT NULL,
    digest TEXT NOT NULL,
    at TEXT NOT NULL,
    guid TEXT,
    choices TEXT NOT NULL,
    open INTEGER NOT NULL,
    UNIQUE (chat, nonce)
) STRICT;

-- What an event has promised to do outside the database. A row goes once it is done.
CREATE TABLE effects (
    id INTEGER PRIMARY KEY,
    event INTEGER NOT NULL REFERENCES inbox (id),
    effect TEXT NOT NULL,
    -- Whether the owner has been told that it is held up.
    reported INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX effects_event ON effects (event);

CREATE TRIGGER an_event_ends_in_a_reply_or_a_reason BEFORE UPDATE OF ended_at ON inbox
WHEN NEW.ended_at IS NOT NULL AND NEW.silence IS NULL AND NOT EXISTS (SELECT 1 FROM outbox WHERE event = NEW.id)
BEGIN
    SELECT RAISE(ABORT, 'an event ends in a reply or a reason');
END;

CREATE TABLE tasks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    title TEXT NOT NULL,
    person TEXT,
    due TEXT,
    ring_at TEXT,
    reminder INTEGER NOT NULL,
    repeat TEXT,
    state TEXT NOT NULL CHECK (state IN ('open', 'done', 'dropped')),
    postponed INTEGER NOT NULL,
    quiet TEXT,
    address TEXT NOT NULL,
    created_at TEXT NOT NULL,
    closed_at TEXT
) STRICT;
CREATE INDEX tasks_open ON tasks (id) WHERE state = 'open';
CREATE INDEX tasks_ringing ON tasks (ring_at) WHERE state = 'open' AND ring_at IS NOT NULL;
CREATE INDEX tasks_closed ON tasks (closed_at) WHERE state = 'done';
CREATE INDEX tasks_created ON tasks (created_at);

-- One row, by which the sync with Things sees that a commit touched a task.
CREATE TABLE task_edits (count INTEGER NOT NULL) STRICT;
INSERT INTO task_edits VALUES (0);
CREATE TRIGGER task_added AFTER INSERT ON tasks BEGIN UPDATE task_edits SET count = count + 1; END;
CREATE TRIGGER task_changed AFTER UPDATE ON tasks BEGIN UPDATE task_edits SET count = count + 1; END;
CREATE TRIGGER task_removed AFTER DELETE ON tasks BEGIN UPDATE task_edits SET count = count + 1; END;

CREATE TABLE things_links (name TEXT PRIMARY KEY, link TEXT NOT NULL) STRICT;
-- How often a task has been nudged about since it was given the date in `due`.
CREATE TABLE nudges (task INTEGER PRIMARY KEY, count INTEGER NOT NULL, last TEXT NOT NULL, due TEXT NOT NULL) STRICT;

CREATE TABLE due_times (
    job TEXT PRIMARY KEY,
    -- The cron expression and zone that `due` was worked out from.
    timing TEXT NOT NULL,
    due TEXT NOT NULL,
    last_event INTEGER REFERENCES inbox (id) ON DELETE SET NULL
) STRICT;

CREATE TABLE prompt_jobs (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    job TEXT NOT NULL,
    failures INTEGER NOT NULL DEFAULT 0
) STRICT;

-- An agent's conversation. A chat's is its newest for that agent; a background run's has no address.
CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    address TEXT,
    -- Claude Code's id for it, once it has been started.
    transcript TEXT,
    turns INTEGER NOT NULL DEFAULT 0,
    -- The last reply at its address that it has been shown.
    seen INTEGER NOT NULL,
    -- What came with it, if the conversation was handed to this agent.
    handed TEXT,
    used_at TEXT NOT NULL
) STRICT;
CREATE INDEX sessions_address ON sessions (address, agent) WHERE address IS NOT NULL;

CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event INTEGER NOT NULL REFERENCES inbox (id) ON DELETE CASCADE,
    session INTEGER NOT NULL REFERENCES sessions (id),
    -- The run that asked for it, or the step before it in a chain.
    parent INTEGER REFERENCES runs (id) ON DELETE SET NULL,
    errand TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0,
    used_tool INTEGER NOT NULL DEFAULT 0,
    stopping INTEGER NOT NULL DEFAULT 0,
    -- What it has told biseo of its result, by a tool.
    report TEXT,
    -- Whether its parent has been given its envelope.
    collected INTEGER NOT NULL DEFAULT 0,
    result TEXT,
    model TEXT,
    input_tokens INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cost REAL NOT NULL DEFAULT 0,
    queued_at TEXT NOT NULL,
    started_at TEXT,
    ended_at TEXT
) STRICT;
CREATE INDEX runs_open ON runs (id) WHERE ended_at IS NULL;
CREATE INDEX runs_event ON runs (event);
CREATE INDEX runs_session ON runs (session);
CREATE INDEX runs_parent ON runs (parent) WHERE parent IS NOT NULL;
CREATE INDEX runs_agent ON runs (errand ->> 'agent');
CREATE INDEX runs_ended ON runs (ended_at);

-- An approval, or an agent's question. It is answered once.
CREATE TABLE questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    verdict TEXT
) STRICT;
CREATE INDEX questions_run ON questions (run);

-- What the owner has allowed for good in one folder, as Claude Code's permission rules.
CREATE TABLE allowances (folder TEXT NOT NULL, rule TEXT NOT NULL, PRIMARY KEY (folder, rule)) STRICT;

-- For the HTTP gateway. A row outlives its token, since receipts and running work name it.
CREATE TABLE tokens (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    hash TEXT NOT NULL UNIQUE,
    scopes TEXT NOT NULL,
    agent TEXT,
    expires_at TEXT NOT NULL,
    revoked INTEGER NOT NULL DEFAULT 0,
    used_at TEXT
) STRICT;

-- Where each item of a brain dump was filed.
CREATE TABLE dumps (id INTEGER PRIMARY KEY AUTOINCREMENT, items TEXT NOT NULL) STRICT;

-- Names that the owner has had to correct, to prime the recogniser with.
CREATE TABLE corrected_names (name TEXT NOT NULL UNIQUE) STRICT;

-- Each change, as the steps that take it back.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    summary TEXT NOT NULL,
    steps TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0
) STRICT;

-- The search index, derived from the Markdown files.
CREATE TABLE pages (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, version TEXT NOT NULL, bookmark TEXT) STRICT;
CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    page INTEGER NOT NULL REFERENCES pages (id),
    passage TEXT NOT NULL,
    date TEXT AS (passage ->> 'date'),
    entry TEXT AS (passage ->> 'id'),
    replaced_on TEXT AS (passage ->> '$.replaced.on')
) STRICT;
CREATE INDEX passages_page ON passages (page);
CREATE INDEX passages_entry ON passages (entry) WHERE entry IS NOT NULL;
CREATE INDEX passages_replaced ON passages (replaced_on) WHERE replaced_on IS NOT NULL;
CREATE INDEX passages_date ON passages (date);
CREATE VIRTUAL TABLE passage_terms USING fts5 (
    title, body, content = '', contentless_delete = 1, tokenize = 'porter unicode61'
);

-- Each stretch of a calendar that has been read, and the events that were in it.
CREATE TABLE calendar_copies (
    calendar TEXT NOT NULL,
    starts TEXT NOT NULL,
    ends TEXT NOT NULL,
    seen_at TEXT NOT NULL
);

CREATE TABLE calendar_events (
    id TEXT PRIMARY KEY,
    calendar TEXT NOT NULL,
    starts TEXT NOT NULL,
    ends TEXT NOT NULL,
    event TEXT NOT NULL,
    seen_at TEXT NOT NULL
);
