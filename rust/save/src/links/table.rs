//! From objects that are read one at a time to one tree.

use std::collections::HashMap;
use std::mem::take;

use crate::limits::MAX_DEPTH;
use crate::{Error, Linked, Result, Text, Value};

/// An object that is first met this deep stands beside the data, where its nesting starts anew.
const DEEPEST_PLACE: usize = MAX_DEPTH / 2;

/// The id of the object in whose fields something was found, or `None` for the data itself.
pub type Holder = Option<u32>;

/// The objects and resources of a save that is being made.
///
/// The data and each object's fields are read with a [`Value::Reference`] for every object in them.
/// [`finish`](Self::finish) then puts each object where it was first met.
#[derive(Debug, Default)]
pub struct Table {
    entries: Vec<Entry>,
    /// The entry that has the changes to each path.
    changed: HashMap<Text, u32>,
}

#[derive(Debug)]
struct Entry {
    holder: Holder,
    /// How deep it stands in its holder, unless it stands beside the data.
    depth: Option<usize>,
    is_shared: bool,
    /// The path of a resource, by which other places refer to it.
    path: Option<Text>,
    content: Value,
}

impl Table {
    /// Gives an id to an object, or to the resource at `path`, that is met for the first time.
    /// `depth` is `None` if no value refers to it.
    pub fn add(&mut self, holder: Holder, depth: Option<usize>, path: Option<Text>) -> u32 {
        self.entries.push(Entry {
            holder,
            depth: depth.filter(|depth| *depth < DEEPEST_PLACE),
            is_shared: false,
            path,
            content: Value::Nil,
        });
        (self.entries.len() - 1) as u32
    }

    /// Records that an object is met again.
    pub fn share(&mut self, id: u32) {
        self.entries[id as usize].is_shared = true;
    }

    /// How deep an object's fields will stand.
    pub fn field_depth(&self, id: u32) -> usize {
        self.entries[id as usize].depth.unwrap_or(1) + 1
    }

    /// Sets what an id stands for: an object, or a resource with or without changes.
    ///
    /// Two instances of one resource are loaded as one, so their changes must not differ.
    pub fn fill(&mut self, id: u32, mut content: Value) -> Result<()> {
        if let Value::ChangedResource(changed) = &content {
            let path = changed.path.clone();
            match *self.changed.entry(path.clone()).or_insert(id) {
                first if first == id => {}
                first if self.entries[first as usize].content == content => {
                    content = Value::Resource(path);
                }
                _ => {
                    return Err(Error::invalid_data(format_args!(
                        "two instances of {path} have different changes (see register_class)"
                    )));
                }
            }
        }
        self.entries[id as usize].content = content;
        Ok(())
    }

    /// Puts the way from `data` to an object in front of the path of an error inside it.
    pub fn locate(&self, mut id: u32, data: &Value, error: Error) -> Error {
        let mut steps = Vec::new();
        loop {
            let holder = self.entries[id as usize].holder;
            let within = holder.map_or(data, |holder| &self.entries[holder as usize].content);
            if let Err(found) = find(within, id) {
                steps.extend(found.path().iter().rev().cloned());
            }
            match holder {
                Some(holder) => id = holder,
                None => return error.within_all(steps.into_iter().rev()),
            }
        }
    }

    /// The tree of `data` and all the objects.
    pub fn finish(mut self, mut data: Value) -> Value {
        if self.entries.is_empty() {
            return data;
        }
        self.nest(&mut data, None);
        let mut rest = Vec::new();
        for id in 0..self.entries.len() as u32 {
            let entry = &self.entries[id as usize];
            if entry.depth.is_none() && !matches!(entry.content, Value::Resource(_)) {
                rest.push(self.take(id));
            }
        }
        if rest.is_empty() {
            return data;
        }
        Value::Linked(Box::new(Linked { data, rest }))
    }

    fn nest(&mut self, value: &mut Value, holder: Holder) {
        let Value::Reference(id) = *value else {
            return value.for_each_child_mut(|child| self.nest(child, holder));
        };
        let entry = &self.entries[id as usize];
        if entry.holder == holder && entry.depth.is_some() && entry.content != Value::Nil {
            *value = self.take(id);
        } else if let Some(path) = &entry.path {
            *value = Value::Resource(path.clone());
        }
    }

    fn take(&mut self, id: u32) -> Value {
        let entry = &mut self.entries[id as usize];
        let mut content = take(&mut entry.content);
        if let Value::Object(object) = &mut content {
            object.id = (entry.is_shared || entry.depth.is_none()).then_some(id);
        }
        self.nest(&mut content, Some(id));
        content
    }
}

/// Fails at the first reference to `id`, so that the error has the path to it.
fn find(value: &Value, id: u32) -> Result<()> {
    if *value == Value::Reference(id) {
        return Err(Error::invalid_data("found"));
    }
    value.try_for_each_child(|child| find(child, id))
}
