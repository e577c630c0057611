//! Runs a program in a pseudo-terminal that stands in for this process's own, so that its output can be read and it
//! still has its colours, its keys and its size.

use std::{
    env,
    ffi::OsString,
    io::{self, IsTerminal, Read, Write},
    thread,
    time::Duration,
};

use anyhow::Context;
use crossterm::terminal;
use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use tokio::{
    sync::{mpsc, oneshot},
    time::{Instant, interval, sleep_until, timeout},
};

use super::{Environment, NotOnPath, supervisor, this_program_path};

const CTRL_C: u8 = 3;
/// How long a program has to end by itself after Ctrl-C.
const INTERRUPT_TIME: Duration = Duration::from_secs(5);
const SIZE_CHECK_INTERVAL: Duration = Duration::from_millis(100);
/// How long to wait for output once the program has gone.
const DRAIN_TIME: Duration = Duration::from_secs(2);
/// Wide, so that a program cuts none of its lines.
const SIZE_WITHOUT_TERMINAL: (u16, u16) = (200, 50);
const EXIT_CODE_WHEN_KILLED: u8 = 137;

pub struct TerminalCommand<'a> {
    pub words: &'a [OsString],
    /// Marks every process that the program starts.
    pub run_id: &'a str,
    /// Variables that the program gets unless the user has set them.
    pub defaults: &'a [(&'a str, &'a str)],
}

enum Request {
    /// The program has got the key already.
    CtrlC,
    Interrupt,
    Terminate,
}

/// Passes each key on as it is pressed, until this is dropped.
struct RawMode;

impl RawMode {
    fn enter() -> io::Result<Self> {
        terminal::enable_raw_mode()?;
        // aiti's own lines end in a plain line feed.
        system::translate_own_line_feeds();
        Ok(Self)
    }
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = terminal::disable_raw_mode();
    }
}

fn own_size() -> PtySize {
    let measured = io::stdout().is_terminal().then(terminal::size).and_then(Result::ok);
    let (cols, rows) = measured.filter(|(cols, rows)| *cols > 0 && *rows > 0).unwrap_or(SIZE_WITHOUT_TERMINAL);
    PtySize { cols, rows, ..PtySize::default() }
}

impl TerminalCommand<'_> {
    fn under_supervisor(&self) -> anyhow::Result<CommandBuilder> {
        let (folder, name) = (env::current_dir()?, self.words[0].to_string_lossy());
        let program = Environment::of_this_process().find_program(&name, &folder).ok_or(NotOnPath(name.into()))?;
        let mut command = CommandBuilder::new(this_program_path()?);
        command.args(["task", "supervise", "--in-terminal", &std::process::id().to_string(), "--"]);
        command.arg(program);
        command.args(&self.words[1..]);
        command.cwd(folder);
        command.env(supervisor::MARKER, self.run_id);
        for (name, value) in self.defaults.iter().filter(|(name, _)| env::var_os(name).is_none()) {
            command.env(name, value);
        }
        Ok(command)
    }

    /// Returns the program's exit code once it and every process that it started have ended.
    pub async fn run(
        self,
        on_output: impl FnMut(&[u8]) + Send + 'static,
        on_keys: impl FnMut(&[u8]) + Send + 'static,
    ) -> anyhow::Result<u8> {
        let (requests, mut requested) = mpsc::unbounded_channel();
        system::forward_signals(requests.clone())?;
        let command = self.under_supervisor()?;
        let pair = native_pty_system().openpty(own_size()).context("Cannot open a pseudo-terminal")?;
        let (master, slave) = (pair.master, pair.slave);
        if !io::stdout().is_terminal() {
            system::keep_line_feeds(&*master);
        }
        let mut child = slave.spawn_command(command).context("Cannot start the command")?;
        drop(slave);
        let pid = child.process_id().context("The command has no process id")?;
        let mut killer = child.clone_killer();
        let mut exited = tokio::task::spawn_blocking(move || child.wait());
        let drained = copy_output(master.try_clone_reader()?, on_output);
        let has_keyboard = io::stdin().is_terminal() && system::is_foreground();
        let _raw_mode = has_keyboard.then(RawMode::enter).transpose()?;
        copy_keys(master.take_writer()?, has_keyboard || !io::stdin().is_terminal(), on_keys, requests);

        let (mut size, mut size_checks) = (own_size(), interval(SIZE_CHECK_INTERVAL));
        let mut deadline: Option<Instant> = None;
        let status = loop {
            tokio::select! {
                status = &mut exited => break status??,
                Some(request) = requested.recv() => {
                    let is_patient = deadline.is_none() && !matches!(request, Request::Terminate);
                    if let Request::Interrupt = request {
                        system::interrupt(pid);
                    }
                    deadline = Some(Instant::now() + if is_patient { INTERRUPT_TIME } else { Duration::ZERO });
                }
                () = async { sleep_until(deadline.unwrap_or_else(Instant::now)).await }, if deadline.is_some() => {
                    system::terminate(pid, &mut *killer);
                    deadline = None;
                }
                _ = size_checks.tick() => {
                    if std::mem::replace(&mut size, own_size()) != size {
                        let _ = master.resize(size);
                    }
                }
            }
        };
        // A supervisor that was killed has not cleared up.
        let run_id = self.run_id.to_owned();
        tokio::task::spawn_blocking(move || supervisor::end_processes(&run_id)).await?;
        drop(master);
        let _ = timeout(DRAIN_TIME, drained).await;
        Ok(if status.signal().is_some() { EXIT_CODE_WHEN_KILLED } else { status.exit_code() as u8 })
    }
}

/// The receiver resolves at the output's end.
fn copy_output(
    mut output: Box<dyn Read + Send>,
    mut on_output: impl FnMut(&[u8]) + Send + 'static,
) -> oneshot::Receiver<()> {
    let (ended, end) = oneshot::channel();
    thread::spawn(move || {
        let mut chunk = [0; 64 << 10];
        while let Some(bytes) = read_some(&mut output, &mut chunk) {
            on_output(bytes);
            // The server goes on when nobody reads its output any more.
            let mut stdout = io::stdout().lock();
            let _ = stdout.write_all(bytes).and_then(|()| stdout.flush());
        }
        drop(on_output);
        ended.send(())
    });
    end
}

/// A background job must not read its terminal, since that would stop it.
fn copy_keys(
    mut input: Box<dyn Write + Send>,
    may_read: bool,
    mut on_keys: impl FnMut(&[u8]) + Send + 'static,
    requests: mpsc::UnboundedSender<Request>,
) {
    thread::spawn(move || {
        let mut chunk = [0; 1024];
        while may_read && let Some(keys) = read_some(&mut io::stdin(), &mut chunk) {
            let _ = input.write_all(keys);
            on_keys(keys);
            if keys.contains(&CTRL_C) {
                let _ = requests.send(Request::CtrlC);
            }
        }
        // Dropping the writer would end the program's input, and Vite and Tailwind exit at that.
        std::mem::forget(input);
    });
}

fn read_some<'a>(source: &mut impl Read, chunk: &'a mut [u8]) -> Option<&'a [u8]> {
    loop {
        match source.read(chunk) {
            Err(cause) if cause.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return None,
            Ok(length) => return Some(&chunk[..length]),
        }
    }
}

#[cfg(unix)]
mod system {
    use portable_pty::ChildKiller;
    use tokio::signal::unix::{SignalKind, signal};

    use super::{MasterPty, Request, mpsc, supervisor};

    pub fn forward_signals(requests: mpsc::UnboundedSender<Request>) -> anyhow::Result<()> {
        let (mut interrupt, end) = (signal(SignalKind::interrupt())?, supervisor::end_signal()?);
        let interrupts = requests.clone();
        tokio::spawn(async move {
            while interrupt.recv().await.is_some() && interrupts.send(Request::Interrupt).is_ok() {}
        });
        tokio::spawn(async move {
            end.await;
            let _ = requests.send(Request::Terminate);
        });
        Ok(())
    }

    /// As the terminal does at Ctrl-C. The supervisor leads the program's process group.
    pub fn interrupt(supervisor: u32) {
        // SAFETY: no memory is involved.
        unsafe { libc::killpg(supervisor.cast_signed(), libc::SIGINT) };
    }

    pub fn terminate(supervisor: u32, _: &mut dyn ChildKiller) {
        // SAFETY: no memory is involved.
        unsafe { libc::kill(supervisor.cast_signed(), libc::SIGTERM) };
    }

    pub fn is_foreground() -> bool {
        // SAFETY: no memory is involved.
        let (foreground, own) = unsafe { (libc::tcgetpgrp(libc::STDIN_FILENO), libc::getpgrp()) };
        // A terminal that does not control this process has no say in it.
        foreground == own || foreground == -1
    }

    fn set_output_processing(terminal: i32, is_on: bool) {
        // SAFETY: a zeroed `termios` is valid, and it outlives both calls.
        unsafe {
            let mut settings: libc::termios = std::mem::zeroed();
            if libc::tcgetattr(terminal, &mut settings) == 0 {
                settings.c_oflag = if is_on { settings.c_oflag | libc::OPOST } else { settings.c_oflag & !libc::OPOST };
                libc::tcsetattr(terminal, libc::TCSANOW, &settings);
            }
        }
    }

    pub fn translate_own_line_feeds() {
        set_output_processing(libc::STDIN_FILENO, true);
    }

    /// Output that goes to a file or a pipe gains no carriage returns.
    pub fn keep_line_feeds(terminal: &dyn MasterPty) {
        terminal.as_raw_fd().into_iter().for_each(|terminal| set_output_processing(terminal, false));
    }
}

#[cfg(not(unix))]
mod system {
    use portable_pty::ChildKiller;

    use super::{MasterPty, Request, mpsc};

    pub fn forward_signals(requests: mpsc::UnboundedSender<Request>) -> anyhow::Result<()> {
        tokio::spawn(async move {
            while tokio::signal::ctrl_c().await.is_ok() && requests.send(Request::Terminate).is_ok() {}
        });
        Ok(())
    }

    pub fn interrupt(_: u32) {}

    pub fn terminate(_: u32, supervisor: &mut dyn ChildKiller) {
        let _ = supervisor.kill();
    }

    pub fn is_foreground() -> bool {
        true
    }

    pub fn translate_own_line_feeds() {}

    pub fn keep_line_feeds(_: &dyn MasterPty) {}
}
