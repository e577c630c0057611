//! The files that `web/build.mjs` made. They are embedded; `AITI_ASSETS` names a build to use in their place,
//! so that work on the TypeScript needs no Rust build.

use std::{
    borrow::Cow,
    fs, io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use include_dir::{Dir, include_dir};

use crate::files;

static BUILT: Dir = include_dir!("$OUT_DIR/dist");
static REPLACEMENT: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::var_os("AITI_ASSETS").map(PathBuf::from));

/// A file by its path in the build, such as `public/cockpit.html`.
pub fn get(path: &str) -> Option<Cow<'static, [u8]>> {
    match &*REPLACEMENT {
        Some(folder) => fs::read(files::inside(folder, Path::new(path))?).ok().map(Cow::Owned),
        None => BUILT.get_file(path).map(|file| file.contents().into()),
    }
}

/// Writes the files under one folder of the build into `out`.
pub fn extract(folder: &str, out: &Path) -> io::Result<()> {
    let entries: Vec<PathBuf> = match &*REPLACEMENT {
        Some(build) => fs::read_dir(build.join(folder))?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?,
        None => BUILT
            .get_dir(folder)
            .ok_or(io::ErrorKind::NotFound)?
            .entries()
            .iter()
            .map(|entry| entry.path().into())
            .collect(),
    };
    fs::create_dir_all(out)?;
    for name in entries.iter().filter_map(|entry| entry.file_name()) {
        let path = format!("{folder}/{}", name.display());
        match get(&path) {
            Some(contents) => fs::write(out.join(name), contents)?,
            None => extract(&path, &out.join(name))?,
        }
    }
    Ok(())
}
