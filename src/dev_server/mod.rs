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
pub use lines::LineSplitter;
pub use log_file::LogFile;
pub use printed_address::PrintedAddresses;

/// What a dev server that aiti starts gets, unless the user has set it.
pub const SERVER_VARIABLES: [(&str, &str); 3] = [
    // The Vite plugin would pass on the same lines again.
    ("AITI_DEV", "1"),
    // Astro goes to the background when it believes that an agent started it.
    ("ASTRO_DEV_BACKGROUND", "0"),
    // Under a runner such as `concurrently`, Python writes to a pipe and would hold its lines back.
    ("PYTHONUNBUFFERED", "1"),
];
