//! The small process between aiti and a program that it starts. It outlives neither, and takes every
//! descendant with it: on Linux as their subreaper, elsewhere by a mark in their environment.

use std::{
    collections::HashSet,
    ffi::{OsStr, OsString},
    process::{Command, ExitCode},
    thread,
    time::{Duration, Instant},
};

use anyhow::Context;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

/// Holds the run's id in every process of a run.
pub(super) const MARKER: &str = "AITI_TASK_RUN";
/// From asking a process to end until killing it.
const KILL_AFTER: Duration = Duration::from_secs(1);
/// A dev server may have connections to close or a database to write.
const KILL_AFTER_IN_TERMINAL: Duration = Duration::from_secs(3);
const GIVE_UP_AFTER: Duration = Duration::from_secs(10);
const PARENT_CHECK_INTERVAL: Duration = Duration::from_millis(100);
const EXIT_CODE_WHEN_STOPPED: u8 = 143;

/// The whole life of a supervisor, which the process `parent` has started. Exits as `program` does.
/// `in_terminal`: the program shares the supervisor's terminal, and decides itself what Ctrl-C means.
/// `devtools_pipe`: the program is a Chromium, and gets the supervisor's input and output as its DevTools pipe.
pub async fn supervise(
    parent: u32,
    in_terminal: bool,
    devtools_pipe: bool,
    program: &OsStr,
    args: &[OsString],
) -> anyhow::Result<ExitCode> {
    let run_id = std::env::var(MARKER).context("Only the controller starts a supervisor")?;
    let (told_to_end, interrupted) = (end_signal()?, interrupt_signal()?);
    let mut command = Command::new(program);
    command.args(args);
    system::isolate(&mut command, in_terminal);
    if devtools_pipe {
        system::pass_devtools_pipe(&mut command);
    }
    let child = command.spawn().with_context(|| format!("Cannot start {}", program.display()))?;
    let (exited, exit) = tokio::sync::oneshot::channel();
    thread::spawn(move || exited.send(system::wait(child)));
    let orphaned = async {
        while system::is_parent(parent) {
            tokio::time::sleep(PARENT_CHECK_INTERVAL).await;
        }
    };
    let code = tokio::select! {
        code = exit => code.ok(),
        () = told_to_end => None,
        () = interrupted, if !in_terminal => None,
        () = orphaned => None,
    };
    if code.is_none() || system::may_have_descendants() {
        end_processes_within(&run_id, if in_terminal { KILL_AFTER_IN_TERMINAL } else { KILL_AFTER });
        collect_the_dead();
    }
    Ok(code.unwrap_or(EXIT_CODE_WHEN_STOPPED).into())
}

/// An init process in a container may never do it. A process that looks dead holds its ports until its last thread ends.
fn collect_the_dead() {
    let began = Instant::now();
    while system::may_have_descendants() && cfg!(target_os = "linux") && began.elapsed() < KILL_AFTER {
        thread::sleep(Duration::from_millis(1));
    }
}

/// Resolves on Ctrl-C, or when the system or a closing terminal asks this process to end.
pub fn stop_signal() -> anyhow::Result<impl Future<Output = ()>> {
    let (told_to_end, interrupted) = (end_signal()?, interrupt_signal()?);
    Ok(async {
        tokio::select! { () = told_to_end => {} () = interrupted => {} }
    })
}

/// From this call on, Ctrl-C does not end the process.
fn interrupt_signal() -> anyhow::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    let mut interrupt = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::interrupt())?;
    #[cfg(not(unix))]
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move { interrupt.recv().await.unwrap_or_default() })
}

/// Resolves when the system or a closing terminal asks this process to end.
pub(super) fn end_signal() -> anyhow::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let mut terminate = signal(SignalKind::terminate())?;
        let hangup = (!system::ignores_hangup()).then(|| signal(SignalKind::hangup())).transpose()?;
        Ok(async move {
            let hung_up = async { hangup?.recv().await };
            tokio::select! { _ = terminate.recv() => {} Some(()) = hung_up => {} }
        })
    }
    #[cfg(not(unix))]
    Ok(std::future::pending())
}

/// Has a supervisor end its program. Returns no exit code if it had to be killed.
pub(super) async fn stop(supervisor: &mut tokio::process::Child) -> Option<i32> {
    #[cfg(unix)]
    if let Some(pid) = supervisor.id() {
        // SAFETY: no memory is involved, and the pid is still ours since the child has not been waited for.
        unsafe { libc::kill(pid.cast_signed(), libc::SIGTERM) };
        if let Ok(Ok(status)) = tokio::time::timeout(GIVE_UP_AFTER, supervisor.wait()).await {
            return status.code();
        }
    }
    let _ = supervisor.kill().await;
    None
}

/// Tells a process from a later one with the same id. `None` once it has ended.
pub fn start_time(pid: u32) -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    system.process(pid).filter(|process| process.status() != ProcessStatus::Zombie).map(|process| process.start_time())
}

/// Every other process that bears the run's mark, is among the `known` ids and start times, or descends from one such.
fn find_processes<'a>(system: &'a mut System, run_id: &str, known: &HashSet<(Pid, u64)>) -> Vec<&'a sysinfo::Process> {
    let mark = OsString::from(format!("{MARKER}={run_id}"));
    let own = Pid::from_u32(std::process::id());
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let all = system.processes();
    let is_ours = |process: &sysinfo::Process| {
        process.environ().contains(&mark) || known.contains(&(process.pid(), process.start_time()))
    };
    let lineage =
        |process| std::iter::successors(Some(process), |process: &&sysinfo::Process| all.get(&process.parent()?));
    let alive = all.values().filter(|process| process.pid() != own && process.status() != ProcessStatus::Zombie);
    alive.filter(|process| lineage(*process).take(all.len()).any(is_ours)).collect()
}

pub(super) fn processes_of(run_id: &str) -> HashSet<u32> {
    let Ok(mut system) = System::new() else { return HashSet::new() };
    find_processes(&mut system, run_id, &HashSet::new()).iter().map(|process| process.pid().as_u32()).collect()
}

/// Ends every other process that bears the run's mark or descends from one that does.
pub fn end_processes(run_id: &str) {
    end_processes_within(run_id, KILL_AFTER);
}

fn end_processes_within(run_id: &str, kill_after: Duration) {
    let Ok(mut system) = System::new() else { return };
    let (mut asked, began) = (HashSet::new(), Instant::now());
    while began.elapsed() < GIVE_UP_AFTER {
        // One that was asked before still counts, though its marked parent may have gone since.
        let left = find_processes(&mut system, run_id, &asked);
        if left.is_empty() {
            return;
        }
        for process in left {
            let first_time = asked.insert((process.pid(), process.start_time()));
            if began.elapsed() > kill_after || (first_time && process.kill_with(Signal::Term).is_none()) {
                process.kill();
            }
        }
        thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(unix)]
mod system {
    use std::{
        io,
        os::unix::process::{CommandExt, ExitStatusExt, parent_id},
        process::{Child, Command, ExitStatus},
    };

    /// No signals shared with the parent, no terminal but one that was opened for it, and orphans come back to us.
    pub fn isolate(command: &mut Command, in_terminal: bool) {
        // SAFETY: these calls take no pointers and change only this process's attributes.
        unsafe {
            libc::setsid();
            #[cfg(target_os = "linux")]
            libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        }
        // Only the group that the supervisor leads may read its terminal.
        if !in_terminal {
            command.process_group(0);
        }
    }

    /// Chromium reads descriptor 3 and writes 4. What it prints goes to the standard error.
    pub fn pass_devtools_pipe(command: &mut Command) {
        let rearrange = || {
            // SAFETY: `dup2` takes no pointers.
            let copied = [(0, 3), (1, 4), (2, 1)].into_iter().all(|(from, to)| unsafe { libc::dup2(from, to) } != -1);
            if copied { Ok(()) } else { Err(io::Error::last_os_error()) }
        };
        // SAFETY: `dup2` may be called between fork and exec, and nothing is allocated.
        unsafe { command.pre_exec(rearrange) };
    }

    /// Whether SIGHUP is ignored, as under `nohup`.
    pub fn ignores_hangup() -> bool {
        // SAFETY: a zeroed `sigaction` is valid, and with no new action the call only fills it in.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
        }
    }

    fn reap(options: i32) -> io::Result<(u32, ExitStatus)> {
        let mut status = 0;
        // SAFETY: `status` outlives the call.
        match unsafe { libc::waitpid(-1, &mut status, options) } {
            -1 => Err(io::Error::last_os_error()),
            pid => Ok((pid.cast_unsigned(), ExitStatus::from_raw(status))),
        }
    }

    /// The program's exit code as a shell would give it. Adopted orphans are collected meanwhile.
    pub fn wait(child: Child) -> u8 {
        loop {
            match reap(0) {
                Ok((pid, status)) if pid == child.id() => {
                    return status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or(0)) as u8;
                }
                Err(cause) if cause.kind() != io::ErrorKind::Interrupted => return 1,
                _ => {}
            }
        }
    }

    /// A subreaper without children has no descendants, which spares it a look at every process.
    pub fn may_have_descendants() -> bool {
        loop {
            match reap(libc::WNOHANG) {
                Ok((0, _)) => return true,
                Ok(_) => {}
                Err(_) => return !cfg!(target_os = "linux"),
            }
        }
    }

    pub fn is_parent(pid: u32) -> bool {
        parent_id() == pid
    }
}

#[cfg(not(unix))]
mod system {
    use std::{
        io,
        os::windows::io::AsRawHandle,
        process::{Child, Command, Stdio},
    };

    pub fn isolate(_: &mut Command, _: bool) {}

    /// The supervisor has inherited both handles, so its child inherits them under the same numbers.
    pub fn pass_devtools_pipe(command: &mut Command) {
        let (input, output) = (io::stdin().as_raw_handle() as usize, io::stdout().as_raw_handle() as usize);
        command.arg(format!("--remote-debugging-io-pipes={input},{output}")).stdin(Stdio::null()).stdout(Stdio::null());
    }

    pub fn wait(mut child: Child) -> u8 {
        child.wait().ok().and_then(|status| u8::try_from(status.code()?).ok()).unwrap_or(1)
    }

    pub fn may_have_descendants() -> bool {
        true
    }

    pub fn is_parent(pid: u32) -> bool {
        super::start_time(pid).is_some()
    }
}
