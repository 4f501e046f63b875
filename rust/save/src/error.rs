//! Why a save or a load failed, and where in the data.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;

use crate::Value;

/// The outcome of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// The causes that a game tells apart.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// There is no such file.
    NotFound,
    /// The key is wrong, or the file and the settings disagree on whether it is encrypted.
    Unauthorized,
    /// The file is damaged or mistyped. Only this kind makes a load try the backups.
    Corrupt,
    /// The file comes from a newer version of the game or of the format.
    Newer,
    /// A slot name or a setting cannot be used.
    InvalidParameter,
    /// The data cannot be saved, or names something that may not be loaded.
    InvalidData,
    /// One of the [`limits`](crate::limits) was passed.
    Limit,
    /// The data refers to a resource that the project does not have.
    MissingResource,
    /// A game's own serializer, cipher or migration failed.
    Plugin,
    /// The work was given up, since something else made it pointless.
    Cancelled,
    /// The operating system refused a file operation.
    Io(io::ErrorKind),
}

/// One step from a container to a value in it.
#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    /// An element of an array.
    Index(usize),
    /// An entry of a dictionary, or a field of an object.
    Key(Value),
}

impl Step {
    /// The step to the entry or field with this name.
    pub fn key(name: &str) -> Self {
        Self::Key(name.into())
    }
}

impl Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Key(Value::Int(key)) => write!(f, "[{key}]"),
            Self::Key(key) => match key.as_str() {
                Some(name) => write!(f, "[{name:?}]"),
                None => write!(f, "[a {} key]", key.type_name()),
            },
        }
    }
}

/// A place in a text, as an editor shows it. Both numbers start at 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: usize,
    /// The column, in characters.
    pub column: usize,
}

impl Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}, column {}", self.line, self.column)
    }
}

/// A failure, whose `Display` gives the position, the cause and the path to the value.
#[derive(Debug, Clone, PartialEq)]
pub struct Error(Box<Details>);

#[derive(Debug, Clone, PartialEq)]
struct Details {
    kind: ErrorKind,
    cause: String,
    path: Vec<Step>,
    position: Option<Position>,
}

impl Error {
    /// `cause` starts in lower case and has no full stop.
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self(Box::new(Details {
            kind,
            cause: cause.to_string(),
            path: Vec::new(),
            position: None,
        }))
    }

    /// An error of the kind [`ErrorKind::Corrupt`].
    pub fn corrupt(cause: impl Display) -> Self {
        Self::new(ErrorKind::Corrupt, cause)
    }

    /// An error of the kind [`ErrorKind::InvalidData`].
    pub fn invalid_data(cause: impl Display) -> Self {
        Self::new(ErrorKind::InvalidData, cause)
    }

    pub(crate) fn io(action: &str, path: &Path, error: &io::Error) -> Self {
        let cause = format!("cannot {action} {}: {error}", path.display());
        Self::new(ErrorKind::Io(error.kind()), cause)
    }

    /// The kind of cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The cause alone, without the position and the path.
    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    /// The way from the root of the data to the value at fault.
    pub fn path(&self) -> &[Step] {
        &self.0.path
    }

    /// Where a text has the fault.
    pub fn position(&self) -> Option<Position> {
        self.0.position
    }

    /// Records, on the way out of a container, the step that led into it.
    #[cold]
    #[must_use]
    pub fn within(mut self, step: Step) -> Self {
        self.0.path.insert(0, step);
        self
    }

    /// Like [`within`](Self::within), for several steps, outermost first.
    #[must_use]
    pub fn within_all(mut self, steps: impl IntoIterator<Item = Step>) -> Self {
        self.0.path.splice(..0, steps);
        self
    }

    /// Records where a text has the fault.
    #[must_use]
    pub fn at(mut self, position: Option<Position>) -> Self {
        self.0.position = position;
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// A path as long as the nesting limit would bury the cause.
        const SHOWN_STEPS: usize = 12;

        if let Some(position) = self.position() {
            write!(f, "{position}: ")?;
        }
        f.write_str(self.cause())?;
        if !self.path().is_empty() {
            f.write_str(", at ")?;
        }
        for step in self.path().iter().take(SHOWN_STEPS) {
            step.fmt(f)?;
        }
        if self.path().len() > SHOWN_STEPS {
            f.write_str("...")?;
        }
        Ok(())
    }
}

impl std::error::Error for Error {}
