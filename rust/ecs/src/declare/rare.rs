//! Fields that few components change, kept out of their column.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::Component;

/// A `T` that takes one pointer, and no further memory until it is written.
///
/// Copies share their `T` until one of them changes, so a crowd from one template has one.
#[derive(Debug, Clone, Default)]
pub struct Rare<T>(Option<Arc<T>>);

impl<T: Component + PartialEq> Rare<T> {
    /// Whether it may differ from the defaults.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    /// Changes it. Unlike a plain write, this keeps sharing a `T` that stays as it is, and frees one
    /// that is back at its defaults.
    pub fn edit<R>(&mut self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut new = T::clone(self);
        let result = change(&mut new);
        if new != **self {
            self.0 = (new != *T::defaults()).then(|| Arc::new(new));
        }
        result
    }
}

impl<T: Component> Deref for Rare<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        self.0.as_deref().unwrap_or_else(|| T::defaults())
    }
}

impl<T: Component> DerefMut for Rare<T> {
    fn deref_mut(&mut self) -> &mut T {
        Arc::make_mut(self.0.get_or_insert_default())
    }
}

impl<T: Component + PartialEq> PartialEq for Rare<T> {
    fn eq(&self, other: &Self) -> bool {
        **self == **other
    }
}
