//! The environment that the user has in a new terminal. A bridge that an agent started has little of it,
//! and may hold that agent's secrets.

use super::Environment;
use crate::text::advice;

/// Windows keeps the user's settings in every process's environment.
#[cfg(not(unix))]
pub async fn environment() -> anyhow::Result<Environment> {
    Ok(Environment::of_this_process())
}

#[cfg(unix)]
pub async fn environment() -> anyhow::Result<Environment> {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt, process::Stdio, time::Duration};

    use anyhow::{Context, ensure};

    /// What a login gives the shell before its own files run.
    const FROM_LOGIN: [&str; 7] =
        ["HOME", "USER", "LOGNAME", "LANG", "TMPDIR", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"];
    const SHELL_START_TIMEOUT: Duration = Duration::from_secs(20);

    let shell =
        std::env::var_os("SHELL").filter(|shell| !shell.is_empty()).or_else(account_shell).unwrap_or("/bin/sh".into());
    // To a file, since start-up files print what they like and may start daemons that keep a pipe open.
    let dump = tempfile::NamedTempFile::new()?;
    let mut command = tokio::process::Command::new(&shell);
    // Interactive too, since that is where version managers usually extend PATH.
    command.args(["-l", "-i", "-c", r#"/usr/bin/env -0 > "$AITI_ENV_FILE""#]).env_clear();
    command.envs(FROM_LOGIN.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.envs([("PATH", "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"), ("TERM", "dumb")]);
    command.env("SHELL", &shell).env("AITI_ENV_FILE", dump.path()).current_dir(etcetera::home_dir()?);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).kill_on_drop(true);
    // SAFETY: setsid is safe between fork and exec. It keeps the shell from taking over the bridge's terminal.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            Ok(())
        })
    };
    let failed = || {
        advice(
            "Cannot read the environment of your login shell",
            format!("Check that `{} -l -i -c env` works", shell.display()),
        )
    };
    tokio::time::timeout(SHELL_START_TIMEOUT, command.status()).await.with_context(failed)?.with_context(failed)?;
    let bytes = crate::files::read_bounded(dump.path(), crate::limits::BODY_BYTES)?.unwrap_or_default();
    let pairs = bytes.split(|byte| *byte == 0).filter_map(|pair| {
        let (name, value) = pair.split_at(pair.iter().position(|byte| *byte == b'=')?);
        Some((OsStr::from_bytes(name).to_owned(), OsStr::from_bytes(&value[1..]).to_owned()))
    });
    let environment = Environment(pairs.filter(|(name, _)| name != "AITI_ENV_FILE").collect());
    ensure!(!environment.0.is_empty(), failed());
    Ok(environment)
}

#[cfg(unix)]
fn account_shell() -> Option<std::ffi::OsString> {
    use std::{
        ffi::{CStr, OsString},
        os::unix::ffi::OsStringExt,
    };

    let mut texts = [0; 4096];
    let mut found = std::ptr::null_mut();
    // SAFETY: a zeroed `passwd` is valid, the buffers outlive their use, and the pointers are checked.
    unsafe {
        let mut account: libc::passwd = std::mem::zeroed();
        libc::getpwuid_r(libc::getuid(), &mut account, texts.as_mut_ptr(), texts.len(), &mut found);
        (!found.is_null() && !account.pw_shell.is_null())
            .then(|| OsString::from_vec(CStr::from_ptr(account.pw_shell).to_bytes().to_vec()))
    }
}
