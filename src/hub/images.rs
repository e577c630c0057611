//! The human's images, from the draft to the agent. The bridge checks their kind and size, and never decodes them.

use std::{sync::Arc, time::Duration};

use base64::{Engine, prelude::BASE64_STANDARD};
use imagesize::ImageType;

use super::Hub;
use crate::{
    fault::{Fallible, Kind},
    limits,
    protocol::{Image, Message, StoredImage},
    secret,
    store::{
        self, Db,
        images::{self, ImageFile},
    },
    time::now_ms,
};

/// As long as a cockpit keeps a draft for its pop-out.
const UNSENT_KEPT_MS: i64 = 7 * 24 * 3_600_000;
const SWEEP_INTERVAL: Duration = Duration::from_secs(3600);

/// Only what every model's API takes: one image that it refuses can end an agent's session.
fn checked(base64: &str) -> Fallible<(ImageFile, StoredImage)> {
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| {
        Kind::Invalid.because("`data` is not base64. Give the file's bytes, with no `data:` before them.")
    })?;
    if bytes.len() > limits::IMAGE_BYTES {
        let size = bytes.len();
        return Err(
            Kind::TooLarge.because(format!("The image has {size} bytes and the limit is 1 MiB. Scale it down."))
        );
    }
    let unreadable = || Kind::Invalid.because("That is not a PNG or JPEG image. Convert it to one.");
    let mime_type = match imagesize::image_type(&bytes) {
        Ok(ImageType::Png) => "image/png",
        Ok(ImageType::Jpeg) => "image/jpeg",
        _ => return Err(unreadable()),
    };
    let size =
        imagesize::blob_size(&bytes).ok().filter(|size| size.width.min(size.height) > 0).ok_or_else(unreadable)?;
    let (width, height, longest) = (size.width, size.height, limits::IMAGE_SIDE);
    if width.max(height) > longest {
        return Err(Kind::TooLarge.because(format!(
            "The image has {width}×{height} pixels and the limit is {longest} a side. Scale it down."
        )));
    }
    let stored = StoredImage { id: secret::id(), width: width as u32, height: height as u32 };
    Ok((ImageFile { mime_type: mime_type.into(), bytes }, stored))
}

fn read(db: &Db, id: &str) -> Fallible<Option<Image>> {
    let file = images::get(db, id)?;
    Ok(file.map(|ImageFile { mime_type, bytes }| Image { data: BASE64_STANDARD.encode(bytes), mime_type }))
}

impl Hub {
    pub async fn add_image(&self, base64: &str) -> Fallible<StoredImage> {
        let (file, stored) = checked(base64)?;
        self.store.run(move |db| images::insert(db, &stored.id, &file).map(|()| stored)).await
    }

    pub async fn image(&self, id: String) -> Fallible<Image> {
        let found = self.store.run(move |db| read(db, &id)).await?;
        found.ok_or_else(|| Kind::NotFound.because("The bridge has no such image. It may have been deleted."))
    }

    /// Erases an image that was taken out of a draft. One that a message has stays.
    pub async fn discard_image(&self, id: String) -> Fallible<()> {
        self.store.run(move |db| if images::delete_if_unsent(db, &id)? { store::empty_log(db) } else { Ok(()) }).await
    }

    /// In the order in which the message's text numbers them. A message that was deleted meanwhile has none.
    pub async fn images_of(&self, message: &Message) -> Fallible<Vec<Image>> {
        let listed = message.images();
        if listed.is_empty() {
            return Ok(Vec::new());
        }
        self.store.run(move |db| listed.iter().filter_map(|one| read(db, &one.stored.id).transpose()).collect()).await
    }

    pub(super) async fn erase_abandoned_images(self: Arc<Self>) {
        loop {
            self.spawn_on_db_thread(|_, db| match images::delete_unsent_before(db, now_ms() - UNSENT_KEPT_MS)? {
                true => store::empty_log(db),
                false => Ok(()),
            });
            tokio::time::sleep(SWEEP_INTERVAL).await;
        }
    }
}
