CREATE TABLE messages (
    seq INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    group_id TEXT NOT NULL,
    kind TEXT NOT NULL,
    sender TEXT NOT NULL,
    agent_key TEXT,
    page_id TEXT,
    url TEXT,
    ref TEXT,
    text TEXT NOT NULL,
    typed TEXT,
    detail TEXT,
    payload TEXT,
    at TEXT NOT NULL,
    status TEXT NOT NULL
);
CREATE INDEX messages_by_agent ON messages (agent_key, at);
CREATE INDEX messages_by_group ON messages (group_id) WHERE kind <> 'agent_tool';
CREATE INDEX conversation ON messages (seq) WHERE kind <> 'agent_tool';
CREATE INDEX open_messages ON messages (agent_key, status, seq) WHERE status IN ('pending', 'delivered');
CREATE INDEX open_ids ON messages (id) WHERE status IN ('pending', 'delivered');

-- Counting rows would make a push and a page of history slower as the history grows.
CREATE TABLE message_totals (
    agent_key TEXT PRIMARY KEY,
    total INTEGER NOT NULL,
    pending INTEGER NOT NULL,
    delivered INTEGER NOT NULL
) WITHOUT ROWID;
CREATE TRIGGER count_new AFTER INSERT ON messages WHEN new.agent_key IS NOT NULL BEGIN
    INSERT INTO message_totals VALUES (new.agent_key, 1, new.status = 'pending', new.status = 'delivered')
    ON CONFLICT DO UPDATE
    SET total = total + 1, pending = pending + excluded.pending, delivered = delivered + excluded.delivered;
END;
CREATE TRIGGER count_changed AFTER UPDATE OF agent_key, status ON messages WHEN new.agent_key IS NOT NULL BEGIN
    UPDATE message_totals
    SET total = total - 1, pending = pending - (old.status = 'pending'), delivered = delivered - (old.status = 'delivered')
    WHERE agent_key = old.agent_key;
    INSERT INTO message_totals VALUES (new.agent_key, 1, new.status = 'pending', new.status = 'delivered')
    ON CONFLICT DO UPDATE
    SET total = total + 1, pending = pending + excluded.pending, delivered = delivered + excluded.delivered;
END;

-- `handed`: the agent was given the reply, or it is in its inbox. `spent`: the call that a grant held has run.
CREATE TABLE questions (
    id TEXT PRIMARY KEY,
    question TEXT NOT NULL,
    reply TEXT,
    replied_at INTEGER,
    handed INTEGER NOT NULL DEFAULT 0,
    spent INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX unfinished_questions ON questions (id) WHERE handed = 0;

-- Agents, sites and sign-ins: few, and read once at start.
CREATE TABLE records (kind TEXT NOT NULL, key TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (kind, key)) WITHOUT ROWID;
