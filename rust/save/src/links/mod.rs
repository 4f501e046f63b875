//! Objects that are shared, or that hold each other.
//!
//! A [`Value`](crate::Value) is a tree. Each object stands in it once, and every other place that
//! holds the object has a [`Reference`](crate::Value::Reference) to it. [`Table`] makes such a tree
//! when saving, and [`Graph`] checks one when loading. Neither follows a reference by recursion, so
//! only the nesting of the tree takes stack.

mod graph;
mod table;

pub use graph::Graph;
pub use table::{Holder, Table};
