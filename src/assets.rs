//! The files that `web/build.mjs` made. They are embedded; `AITI_ASSETS` names a build to use in their place,
//! so that work on the TypeScript needs no Rust build.

use std::{
    borrow::Cow,
    ffi::OsString,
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

fn names(folder: &str) -> io::Result<Vec<OsString>> {
    match &*REPLACEMENT {
        Some(build) => fs::read_dir(build.join(folder))?.map(|entry| Ok(entry?.file_name())).collect(),
        None => {
            let entries = BUILT.get_dir(folder).ok_or(io::ErrorKind::NotFound)?.entries();
            Ok(entries.iter().filter_map(|entry| entry.path().file_name()).map(Into::into).collect())
        }
    }
}

/// Fails if `extract` would replace a file. `flag` is how the user chooses another folder.
pub fn check_vacant(folder: &str, out: &Path, flag: &str) -> anyhow::Result<()> {
    match names(folder)?.iter().map(|name| out.join(name)).find(|path| path.exists()) {
        Some(taken) => anyhow::bail!("This would overwrite {}. Give {flag} an empty folder.", taken.display()),
        None => Ok(()),
    }
}

/// Writes the files under one folder of the build into `out`.
pub fn extract(folder: &str, out: &Path) -> io::Result<()> {
    fs::create_dir_all(out)?;
    for name in names(folder)? {
        let path = format!("{folder}/{}", name.display());
        match get(&path) {
            Some(contents) => fs::write(out.join(name), contents)?,
            None => extract(&path, &out.join(name))?,
        }
    }
    Ok(())
}
