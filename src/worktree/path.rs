//! A file's name in the working tree, as git gives it: bytes, with `/` between folders.

use std::{
    borrow::Borrow,
    fmt::{self, Display, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreePath(Vec<u8>);

impl TreePath {
    /// Drops the slash with which git marks a folder.
    pub fn new(bytes: &[u8]) -> Self {
        Self(bytes.strip_suffix(b"/").unwrap_or(bytes).to_vec())
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn child(&self, name: &std::ffi::OsStr) -> Self {
        Self([&self.0, &b"/"[..], name.as_encoded_bytes()].concat())
    }

    /// The folders above it, from the top down.
    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.0.iter().enumerate().filter(|(_, byte)| **byte == b'/').map(|(at, _)| &self.0[..at])
    }

    /// Whether it is `other`, or lies in that folder.
    pub fn is_within(&self, other: &[u8]) -> bool {
        self.0.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/"))
    }

    pub fn under(&self, top: &Path) -> PathBuf {
        top.join(system_path(&self.0))
    }

    /// Writes each byte that is not UTF-8 as `mark` and two hexadecimal digits.
    fn escaped(&self, mark: &str) -> String {
        let mut text = String::with_capacity(self.0.len());
        for chunk in self.0.utf8_chunks() {
            text.push_str(chunk.valid());
            for byte in chunk.invalid() {
                let _ = write!(text, "{mark}{byte:02x}");
            }
        }
        text
    }
}

#[cfg(unix)]
pub fn system_path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(not(unix))]
pub fn system_path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

impl Borrow<[u8]> for TreePath {
    fn borrow(&self) -> &[u8] {
        &self.0
    }
}

impl Display for TreePath {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.escaped("\\x"))
    }
}

/// NUL marks the escapes, since no file's name holds one.
impl Serialize for TreePath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.escaped("\0"))
    }
}

impl<'a> Deserialize<'a> for TreePath {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        let mut pieces = text.split('\0');
        let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
        for piece in pieces {
            let (digits, rest) = piece.split_at_checked(2).ok_or_else(|| Error::custom("a cut escape in a path"))?;
            bytes.push(u8::from_str_radix(digits, 16).map_err(Error::custom)?);
            bytes.extend_from_slice(rest.as_bytes());
        }
        Ok(Self(bytes))
    }
}
