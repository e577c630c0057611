//! The one error type below the transports. Its message gives the cause and the next step.

pub type Fallible<T> = Result<T, Fault>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Invalid,
    Unauthorized,
    Forbidden,
    NotFound,
    Conflict,
    TooLarge,
    Unavailable,
}

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub kind: Kind,
    pub message: String,
}

impl Kind {
    pub fn because(self, message: impl Into<String>) -> Fault {
        Fault { kind: self, message: message.into() }
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        Kind::Unavailable.because(format!(
            "The bridge's database failed ({error}), so this was not stored. \
             Check that the disk of the data directory has free space, then try again."
        ))
    }
}
