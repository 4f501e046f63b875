//! The values in a column, for each kind of component.

use std::any::Any;

use crate::declare::{RecordList, Storage, TypedList};
use crate::{AnyComponent, Class, Error, Hosted, Result, Template, Value};

/// What a hosted component lacks.
pub(crate) const NO_FIELDS: Error = Error::Missing("such declared component");

#[derive(Clone)]
pub(crate) enum Cells {
    Typed(&'static Class, Box<dyn TypedList>),
    Records(RecordList),
    Hosted(Vec<Hosted>),
}

impl Cells {
    /// None yet, for a class or else for the host's objects.
    pub fn new(class: Option<&'static Class>) -> Self {
        match class.map(|class| (class, &class.storage)) {
            Some((class, Storage::Typed { new_list, .. })) => Self::Typed(class, new_list()),
            Some((class, Storage::Records(..))) => Self::Records(RecordList::new(class)),
            None => Self::Hosted(Vec::new()),
        }
    }

    #[inline]
    pub fn class(&self) -> Option<&'static Class> {
        match self {
            Self::Typed(class, _) => Some(class),
            Self::Records(records) => Some(records.class),
            Self::Hosted(_) => None,
        }
    }

    #[inline]
    pub fn field(&self, row: usize, field: usize) -> Result<Value> {
        match self {
            Self::Typed(_, list) => Ok(list.get(row).field(field)),
            Self::Records(records) => Ok(records.get(row, field)),
            Self::Hosted(_) => Err(NO_FIELDS),
        }
    }

    #[inline]
    pub fn set_field(&mut self, row: usize, field: usize, value: Value) -> Result<()> {
        match self {
            Self::Typed(_, list) => list.get_mut(row).set_field(field, value),
            Self::Records(records) => records.set(row, field, value),
            Self::Hosted(_) => Err(NO_FIELDS),
        }
    }

    pub fn reserve(&mut self, additional: usize) {
        match self {
            Self::Typed(_, list) => list.reserve(additional),
            Self::Records(records) => records.reserve(additional),
            Self::Hosted(objects) => objects.reserve(additional),
        }
    }

    /// Adds a copy of a template of its kind. One that `is_new` starts without internal state.
    #[inline]
    pub fn push(&mut self, template: &Template, is_new: bool) {
        match (self, template) {
            (Self::Typed(_, list), Template::Native(component)) => {
                let copy = list.push(&**component);
                if is_new {
                    copy.reset_internal();
                }
            }
            (Self::Records(records), Template::Native(component)) => {
                let component: &dyn AnyComponent = &**component;
                let template = (component as &dyn Any).downcast_ref();
                records.push_from(template.expect("it is of a data class"), 0);
            }
            (Self::Hosted(objects), Template::Hosted(hosted)) => objects.push(hosted.clone()),
            _ => unreachable!("a column is chosen by its template"),
        }
    }

    /// Adds `count` copies of a template at once, if it is of a data class. Tells whether it is.
    pub fn push_records(&mut self, template: &Template, count: usize) -> bool {
        if count > 0 && matches!(self, Self::Records(_)) {
            self.push(template, true);
        }
        let Self::Records(records) = self else {
            return false;
        };
        records.repeat_last(count.saturating_sub(1));
        true
    }

    pub fn swap_remove(&mut self, row: usize) {
        match self {
            Self::Typed(_, list) => list.swap_remove(row),
            Self::Records(records) => records.swap_remove(row),
            Self::Hosted(objects) => drop(objects.swap_remove(row)),
        }
    }

    /// Copies of some rows.
    pub fn gather(&self, rows: &[u32]) -> Self {
        let indices = rows.iter().map(|row| *row as usize);
        match self {
            Self::Typed(class, list) => Self::Typed(class, list.gather(rows)),
            Self::Records(records) => Self::Records(records.gather(records.class, indices)),
            Self::Hosted(objects) => Self::Hosted(indices.map(|it| objects[it].clone()).collect()),
        }
    }
}
