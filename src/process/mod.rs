//! Starts, supervises and ends other programs, once for every system.

mod environment;
mod git;
pub mod login_shell;
mod output;
mod runner;
pub mod sockets;
pub mod supervisor;
mod terminal;
mod wrapper;

pub use environment::Environment;
pub use git::Git;
pub use output::{each_line, keep_tail};
pub use runner::{
    Afterwards, Exit, NotOnPath, Runner, StopOnDrop, StopRequest, Stopped, this_program, this_program_path,
};
pub use terminal::TerminalCommand;
pub use wrapper::write_wrapper;
