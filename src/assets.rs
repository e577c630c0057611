//! The files that `web/build.mjs` made, embedded.

use std::{fs, io, path::Path};

use include_dir::{Dir, DirEntry, include_dir};

static BUILT: Dir = include_dir!("$OUT_DIR/dist");

/// A file by its path in the build, such as `public/cockpit.html`.
pub fn get(path: &str) -> Option<&'static [u8]> {
    BUILT.get_file(path).map(|file| file.contents())
}

/// Writes the files under one folder of the build into `out`.
pub fn extract(folder: &str, out: &Path) -> io::Result<()> {
    fs::create_dir_all(out)?;
    for entry in BUILT.get_dir(folder).ok_or(io::ErrorKind::NotFound)?.entries() {
        let name = entry.path().file_name().unwrap_or_default();
        match entry {
            DirEntry::File(file) => fs::write(out.join(name), file.contents())?,
            DirEntry::Dir(_) => extract(&format!("{folder}/{}", name.display()), &out.join(name))?,
        }
    }
    Ok(())
}
