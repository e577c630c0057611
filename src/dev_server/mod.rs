//! What the command beside a dev server does for it: finds its address, and passes its output on to the bridge.

mod address;
mod collector;
mod levels;
mod lines;
mod log_file;
mod printed_address;
mod probe;

pub use address::AddressFinder;
pub use collector::Collector;
pub use log_file::LogFile;
pub use printed_address::PrintedAddresses;
