//! The images of messages and drafts. Triggers delete an image with the last message that has it.

use rusqlite::{OptionalExtension, params};

use super::Db;
use crate::{
    fault::{Fallible, Kind},
    protocol::Message,
    time::now_ms,
};

const UNSENT: &str = "NOT EXISTS (SELECT 1 FROM message_images WHERE image_id = images.id)";

pub struct ImageFile {
    pub mime_type: String,
    pub bytes: Vec<u8>,
}

pub fn insert(db: &Db, id: &str, file: &ImageFile) -> Fallible<()> {
    db.execute("INSERT INTO images VALUES (?, ?, ?, ?)", params![id, now_ms(), file.mime_type, file.bytes])?;
    Ok(())
}

pub fn get(db: &Db, id: &str) -> Fallible<Option<ImageFile>> {
    let mut query = db.prepare_cached("SELECT mime_type, bytes FROM images WHERE id = ?")?;
    Ok(query.query_row([id], |row| Ok(ImageFile { mime_type: row.get(0)?, bytes: row.get(1)? })).optional()?)
}

/// Keeps the images that a message lists for as long as its group has a message. Call it in the message's transaction.
pub fn link(db: &Db, message: &Message) -> Fallible<()> {
    let sql = "INSERT INTO message_images SELECT ?, ?, id FROM images WHERE id = ?";
    for (position, image) in (0..).zip(message.images()) {
        if db.prepare_cached(sql)?.execute(params![message.group, position, image.stored.id])? == 0 {
            let tag = image.tag;
            return Err(
                Kind::Conflict.because(format!("The bridge does not have {tag}. Remove it, and attach it again."))
            );
        }
    }
    Ok(())
}

/// Returns whether there was such an image that no message has.
pub fn delete_if_unsent(db: &Db, id: &str) -> Fallible<bool> {
    Ok(db.execute(&format!("DELETE FROM images WHERE id = ? AND {UNSENT}"), [id])? > 0)
}

/// Returns whether there were any.
pub fn delete_unsent_before(db: &Db, before_ms: i64) -> Fallible<bool> {
    Ok(db.execute(&format!("DELETE FROM images WHERE added_at < ? AND {UNSENT}"), [before_ms])? > 0)
}
