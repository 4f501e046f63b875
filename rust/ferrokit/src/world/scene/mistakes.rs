//! What is wrong with the parts of a scene, and whether it loads without them.

use std::cell::RefCell;

use ferrokit_save::{Error, ErrorKind, Result, Step, Value};

use super::data::{entries, find_field, items};

/// A scene file is refused at its first mistake, which its author can correct. A player's save loads
/// without the smallest part that holds each.
pub(super) struct Mistakes {
    is_lenient: bool,
    left_out: RefCell<Vec<Error>>,
}

impl Mistakes {
    pub fn refused() -> Self {
        Self {
            is_lenient: false,
            left_out: RefCell::default(),
        }
    }

    pub fn left_out() -> Self {
        Self {
            is_lenient: true,
            left_out: RefCell::default(),
        }
    }

    pub fn into_list(self) -> Vec<Error> {
        self.left_out.into_inner()
    }

    /// Records something that is left out of any scene, since it is no fault of the data.
    pub fn note(&self, error: Error) {
        self.left_out.borrow_mut().push(error);
    }

    /// Gives `None` for a part that is left out.
    pub fn forgive<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if self.is_lenient && error.kind() != ErrorKind::Limit => {
                self.note(error);
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }

    /// Puts the way to a part in front of the path of each mistake in it.
    pub fn within<T, S: IntoIterator<Item = Step>>(
        &self,
        way: impl Fn() -> S,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let before = self.left_out.borrow().len();
        let outcome = read();
        let mut left_out = self.left_out.borrow_mut();
        if left_out.len() > before {
            let inside = left_out.split_off(before);
            left_out.extend(inside.into_iter().map(|error| error.within_all(way())));
        }
        outcome.map_err(|error| error.within_all(way()))
    }

    /// Reads a part that can be left out.
    pub fn part<T>(
        &self,
        step: impl Fn() -> Step,
        read: impl FnOnce() -> Result<T>,
    ) -> Result<Option<T>> {
        self.forgive(self.within(|| [step()], read))
    }

    /// Reads each item of a list, with its index.
    pub fn list<T>(
        &self,
        data: &Value,
        mut read: impl FnMut(usize, &Value) -> Result<T>,
    ) -> Result<Vec<T>> {
        let items = items(data)?;
        let mut list = Vec::with_capacity(items.len());
        for (index, item) in items.iter().enumerate() {
            list.extend(self.part(|| Step::Index(index), || read(index, item))?);
        }
        Ok(list)
    }

    /// Visits each entry of a dictionary, with the index of its key among the `known` ones of `owner`.
    pub fn fields<'a>(
        &self,
        data: &Value,
        owner: &str,
        known: impl Iterator<Item = &'a str> + Clone,
        mut visit: impl FnMut(usize, &Value) -> Result<()>,
    ) -> Result<()> {
        for (key, value) in entries(data)? {
            let read = || visit(find_field(key, owner, known.clone())?, value);
            self.part(|| Step::Key(key.clone()), read)?;
        }
        Ok(())
    }
}
