//! Builds `web/` with npm and esbuild inside `OUT_DIR`, for the binary to embed.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::Command,
};

const SOURCES: [&str; 2] = ["web", "integrations"];

fn main() {
    if let Err(problem) = build() {
        println!("cargo::error={problem}");
    }
}

fn build() -> Result<(), Box<dyn std::error::Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let work = out.join("sources");
    for folder in SOURCES {
        println!("cargo::rerun-if-changed={folder}");
        remove(&work.join(folder))?;
        copy(Path::new(folder), &work.join(folder))?;
    }

    // Packages sit above the copied sources, so that they outlive each copy.
    let lock = fs::read("web/package-lock.json")?;
    let installed = work.join("installed-lock.json");
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        fs::copy("web/package.json", work.join("package.json"))?;
        fs::write(work.join("package-lock.json"), &lock)?;
        let npm = if cfg!(windows) { "npm.cmd" } else { "npm" };
        run(Command::new(npm).args(["ci", "--ignore-scripts", "--no-audit", "--no-fund"]).current_dir(&work))?;
        fs::write(installed, lock)?;
    }

    remove(&out.join("dist"))?;
    run(Command::new("node").arg("web/build.mjs").arg(out.join("dist")).current_dir(&work))?;
    Ok(())
}

fn run(command: &mut Command) -> Result<(), String> {
    let name = command.get_program().display().to_string();
    let status = command.stdout(io::stderr()).status().map_err(|cause| {
        format!(
            "Could not run `{name}` ({cause}). Building aiti needs Node 20.19+ with npm: install it, then build again."
        )
    })?;
    status
        .success()
        .then_some(())
        .ok_or(format!("`{name}` failed while building the web files. `cargo build -vv` shows why."))
}

fn remove(folder: &Path) -> io::Result<()> {
    if folder.exists() { fs::remove_dir_all(folder) } else { Ok(()) }
}

fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        if entry.file_name() == "node_modules" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy(&entry.path(), &to.join(entry.file_name()))?;
        } else {
            fs::copy(entry.path(), to.join(entry.file_name()))?;
        }
    }
    Ok(())
}
