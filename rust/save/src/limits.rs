//! The bounds on what is read. Writing checks the same ones, so that every save can be loaded.

use crate::{Error, ErrorKind, Result};

/// The size of a file, and of its contents once decompressed.
pub const MAX_BYTES: usize = 256 << 20;

/// The number of values in a file. Keys count, and in a text so does each number of a vector.
pub const MAX_VALUES: usize = 10_000_000;

/// How deeply arrays, dictionaries and objects may nest in a file.
pub const MAX_DEPTH: usize = 128;

/// The length of a chain of objects that each hold the next. Each object is a link, and so is each
/// array or dictionary between two. Godot frees a chain by recursion, and one of this length fits
/// the 1 MiB of stack that a phone gives it.
pub const MAX_CHAIN: usize = 4000;

/// The number of values that YAML anchors and aliases may copy.
pub const MAX_ALIASED_VALUES: usize = 1_000_000;

/// Refuses a size past [`MAX_BYTES`].
pub fn check_size(bytes: usize) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let cause = format!("the data passes the size limit of {} MiB", MAX_BYTES >> 20);
    Err(Error::new(ErrorKind::Limit, cause))
}

/// The depth of the values in a container at `depth`, unless it is past [`MAX_DEPTH`].
#[inline]
pub fn deeper(depth: usize) -> Result<usize> {
    if depth < MAX_DEPTH {
        Ok(depth + 1)
    } else {
        Err(too_deep())
    }
}

/// The refusal of data that is past [`MAX_DEPTH`].
pub fn too_deep() -> Error {
    let cause = format!("the data passes the nesting limit of {MAX_DEPTH} levels");
    Error::new(ErrorKind::Limit, cause)
}

/// Counts values against [`MAX_VALUES`].
#[derive(Debug, Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    /// Accounts for `values` more. Call it before making room for them.
    #[inline]
    pub fn spend(&mut self, values: usize) -> Result<()> {
        self.spent = self.spent.saturating_add(values);
        if self.spent <= MAX_VALUES {
            return Ok(());
        }
        let cause = format_args!("the data passes the limit of {MAX_VALUES} values");
        Err(Error::new(ErrorKind::Limit, cause))
    }
}
