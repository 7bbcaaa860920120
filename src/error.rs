//! The one error type of the library.

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an input was refused. The message gives the cause and, where there is one, the byte offset.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.message)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    kind: ErrorKind,
    message: String,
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
}

impl Error {
    /// The broad cause, for programs that treat causes differently.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Detail { kind, message: message.into() }))
    }

    #[cold]
    pub(crate) fn malformed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Malformed, message)
    }

    #[cold]
    pub(crate) fn unsupported(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    /// Names the part of the input that the message is about.
    #[cold]
    pub(crate) fn within(mut self, place: impl std::fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }
}
