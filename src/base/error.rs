//! The one error type of the library.

use std::fmt;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused. It prints as the cause and, where that has one, its place in the input.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    message: String,
    part: Option<String>,
    offset: Option<usize>,
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let message = &self.0.message;
        match (self.offset(), self.part()) {
            (Some(offset), Some(part)) => write!(formatter, "{message} (at byte {offset}, in the {part} part)"),
            (Some(offset), None) => write!(formatter, "{message} (at byte {offset})"),
            (None, Some(part)) => write!(formatter, "{message} (in the {part} part)"),
            (None, None) => formatter.write_str(message),
        }
    }
}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The input is neither a compiled shader nor bitcode.
    NotBitcode,
    /// The input is damaged or cut short.
    Malformed,
    /// The input holds something that dxtrim does not know, and so cannot safely rewrite.
    Unsupported,
    /// The input is past one of the documented limits.
    TooLarge,
    /// The container's digest does not match its contents.
    Digest,
    /// A name in the options is ill-formed or matches nothing.
    Name,
    /// The options leave no right answer: the exports are ambiguous, or nothing valid would remain.
    Roots,
    /// The options contradict each other.
    Options,
    /// A reader or a writer that the caller gave has failed.
    Io,
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io, error.to_string())
    }
}

impl Error {
    /// The broad cause, for programs that treat causes differently.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The FourCC of the container's part that the cause is in.
    pub fn part(&self) -> Option<&str> {
        self.0.part.as_deref()
    }

    /// Where the cause is, in bytes from the start of the input.
    pub fn offset(&self) -> Option<usize> {
        self.0.offset
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Detail { kind, message: message.into(), part: None, offset: None }))
    }

    #[cold]
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    #[cold]
    pub(crate) fn wrong_digest() -> Self {
        Self::new(ErrorKind::Digest, "the container's digest is wrong, so it was damaged or edited after signing")
    }

    /// Says where the cause is in the bytes at hand. Whoever cut those out of the input then calls [`Self::after`].
    #[cold]
    pub(crate) fn at(mut self, offset: usize) -> Self {
        self.0.offset = Some(offset);
        self
    }

    /// Counts the offset from this many bytes earlier.
    #[cold]
    pub(crate) fn after(mut self, bytes: usize) -> Self {
        self.0.offset = self.0.offset.map(|offset| offset + bytes);
        self
    }

    #[cold]
    pub(crate) fn in_part(mut self, tag: impl fmt::Display) -> Self {
        self.0.part = Some(tag.to_string());
        self
    }

    /// Says that the cause is in something else than the input. Its place there becomes a part of the message.
    #[cold]
    pub(crate) fn within(self, place: &str) -> Self {
        Self::new(self.kind(), format!("{place}: {self}"))
    }
}
