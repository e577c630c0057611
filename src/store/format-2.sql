-- A picture, the clipboard, a file or a secret, from the human's reply until its delivery. The table is nearly always
-- empty, so SQLite leaves no stale copy of a row by moving it between pages.
CREATE TABLE undelivered_replies (id TEXT NOT NULL UNIQUE, reply TEXT NOT NULL, at INTEGER NOT NULL);

-- A question whole, while the call that it holds has yet to run. `questions` has it redacted.
CREATE TABLE whole_questions (id TEXT NOT NULL UNIQUE, question TEXT NOT NULL);

-- Streams and cockpits page by `seq`, so a deleted message's number must not be given out again.
CREATE TABLE last_deleted (seq INTEGER NOT NULL);
INSERT INTO last_deleted VALUES (0);

CREATE TRIGGER count_deleted AFTER DELETE ON messages BEGIN
    UPDATE message_totals
    SET total = total - 1, pending = pending - (old.status = 'pending'), delivered = delivered - (old.status = 'delivered')
    WHERE agent_key = old.agent_key;
    UPDATE last_deleted SET seq = old.seq WHERE seq < old.seq;
END;
