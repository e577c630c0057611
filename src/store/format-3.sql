-- From `after_seq` until its project's next span, the project's messages belong to this conversation. Those before
-- the first span belong to the project's first conversation, whose id is derived from the project.
CREATE TABLE conversation_spans (project TEXT NOT NULL, after_seq INTEGER NOT NULL, conversation_id TEXT NOT NULL);

-- What is needed to take a conversation up again in a new process of its agent.
CREATE TABLE agent_sessions (conversation_id TEXT PRIMARY KEY, session TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE turns (
    id TEXT PRIMARY KEY,
    conversation_id TEXT NOT NULL,
    message_id TEXT NOT NULL,
    message_seq INTEGER NOT NULL,
    running INTEGER NOT NULL,
    turn TEXT NOT NULL
);
CREATE UNIQUE INDEX turns_by_message ON turns (message_id);
CREATE INDEX turns_by_conversation ON turns (conversation_id, message_seq);
CREATE INDEX running_turns ON turns (id) WHERE running;
CREATE TABLE turn_items (turn_id TEXT NOT NULL, id INTEGER NOT NULL, content TEXT NOT NULL, PRIMARY KEY (turn_id, id));
CREATE TRIGGER delete_turn AFTER DELETE ON messages WHEN old.sender = 'window' BEGIN
    DELETE FROM turns WHERE message_id = old.id;
END;
CREATE TRIGGER delete_turn_items AFTER DELETE ON turns BEGIN
    DELETE FROM turn_items WHERE turn_id = old.id;
END;

-- An image is stored when the human attaches it, so that a draft holds only its id.
CREATE TABLE images (id TEXT PRIMARY KEY, added_at INTEGER NOT NULL, mime_type TEXT NOT NULL, bytes BLOB NOT NULL);

-- By group, since the copies of one message share its images.
CREATE TABLE message_images (
    group_id TEXT NOT NULL,
    position INTEGER NOT NULL,
    image_id TEXT NOT NULL,
    PRIMARY KEY (group_id, position)
) WITHOUT ROWID;
CREATE INDEX messages_by_image ON message_images (image_id);
CREATE TRIGGER unlink_images AFTER DELETE ON messages WHEN old.sender = 'window' BEGIN
    DELETE FROM message_images WHERE group_id = old.group_id
    AND NOT EXISTS (SELECT 1 FROM messages WHERE group_id = old.group_id AND kind <> 'agent_tool');
END;
CREATE TRIGGER delete_unlinked_image AFTER DELETE ON message_images BEGIN
    DELETE FROM images WHERE id = old.image_id AND NOT EXISTS (SELECT 1 FROM message_images WHERE image_id = old.image_id);
END;
