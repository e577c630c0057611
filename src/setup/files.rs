//! Targets that are only files to load or host: the browser extension, the Vite plugin, and the static launcher and
//! cockpit.

use std::path::Path;

use anyhow::Context;

use super::config_file::ConfigFile;
use crate::{assets, text::advice};

#[derive(Debug, Clone, Copy)]
pub enum FileSet {
    Extension,
    Static,
    Vite,
}

impl FileSet {
    /// Whether an earlier run wrote this target there, so that its files are ours to replace.
    fn is_in(self, folder: &Path) -> bool {
        let (file, mark) = match self {
            Self::Extension => ("manifest.json", r#""name": "aiti""#),
            Self::Static => ("aiti-launcher.js", "aiti-ui"),
            Self::Vite => ("package.json", r#""name": "vite-plugin-aiti""#),
        };
        ConfigFile::read(&folder.join(file)).is_ok_and(|file| file.text.contains(mark))
    }
}

/// Writes the target's files into `out`, and says what to do with them.
pub fn write(target: FileSet, out: &Path) -> anyhow::Result<String> {
    let (folder, name, next) = match target {
        FileSet::Extension => ("extension", "the browser extension", LOAD_EXTENSION),
        FileSet::Static => ("public", "the launcher and the cockpit", HOST_FILES),
        FileSet::Vite => ("vite", "the Vite plugin", ADD_PLUGIN),
    };
    if !target.is_in(out) {
        assets::check_vacant(folder, out, "--out")?;
    }
    assets::extract(folder, out).with_context(|| {
        advice(format!("Could not write to {}", out.display()), "Give --out a folder that you can write to")
    })?;
    Ok(format!("Wrote {name} to {}.\n\n{next}", std::path::absolute(out)?.display()))
}

const LOAD_EXTENSION: &str = "\
1. Open chrome://extensions, turn on Developer mode, press \"Load unpacked\" and choose that folder.
2. Run `aiti` to start the bridge.
3. On a site, press the extension's icon, then \"Enable on this site\". It is off everywhere else.";

const HOST_FILES: &str = "\
1. Put the folder on any static host or CDN.
2. Make this the first script of your pages, in builds for developers only:
   <script src=\"https://YOUR-HOST/aiti-launcher.js\" data-bridge-url=\"http://127.0.0.1:8777/aiti\"></script>
3. Run `aiti` to start the bridge, open a page, and admit its origin in the cockpit.";

const ADD_PLUGIN: &str = "\
1. In your app, run `npm install --save-dev FOLDER` with that folder.
2. In its Vite config, `import aiti from \"vite-plugin-aiti\"` and add `aiti()` to `plugins`.
3. Start Vite, and run `aiti open` once to sign in.";
