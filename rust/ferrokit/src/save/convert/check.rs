//! Refuses the names and paths that a file may not have, before anything of it is built.

use std::collections::{HashMap, HashSet};
use std::mem::take;

use ferrokit_save::{Error, ErrorKind, Object, Result, Text, Value};
use godot::prelude::*;

use super::classes::{Classes, ElementType};
use super::types::{self, DATA, Type};
use super::{Resources, resources};

/// What the check of a value has found.
pub(super) struct Checked<'a> {
    pub has_links: bool,
    /// The data that was taken out of each object of a [`Type`], by the object's node. It is checked
    /// when it is built.
    pub typed: HashMap<usize, Value>,
    classes: &'a Classes,
    resources: Resources,
    allows_missing: bool,
    /// The node of the last object or changed resource that was passed.
    last: usize,
    paths: HashSet<Text>,
}

/// The type of a container's elements. One that is gone takes anything, if things may be missing.
pub(super) fn named_type(
    name: &str,
    classes: &Classes,
    allows_missing: bool,
) -> Result<ElementType> {
    match classes.element_type(name) {
        Err(_) if allows_missing => Ok(ElementType::builtin(VariantType::NIL)),
        found => found,
    }
}

impl<'a> Checked<'a> {
    pub fn of(
        value: &mut Value,
        classes: &'a Classes,
        resources: Resources,
        allows_missing: bool,
    ) -> Result<Self> {
        let mut checked = Self {
            has_links: false,
            typed: HashMap::new(),
            classes,
            resources,
            allows_missing,
            last: 0,
            paths: HashSet::new(),
        };
        checked.value(value).map(|()| checked)
    }

    fn value(&mut self, value: &mut Value) -> Result<()> {
        let element = |name| named_type(name, self.classes, self.allows_missing).map(drop);
        match value {
            Value::Array(_) | Value::Dictionary(_) | Value::Linked(_) => {}
            Value::TypedArray(array) => element(&array.element)?,
            Value::TypedDictionary(typed) => {
                element(&typed.key).and_then(|()| element(&typed.value))?
            }
            Value::Object(object) => self.object(object)?,
            Value::Reference(_) => self.has_links = true,
            Value::Resource(path) => self.path(path)?,
            Value::ChangedResource(changed) => {
                self.path(&changed.path)?;
                let path = self.classes.rules().resource_path(&changed.path);
                if self.resources == Resources::ByPath || !resources::is_resource_file(&path) {
                    let cause = format_args!("this file cannot hold changes to {path}");
                    return Err(Error::invalid_data(cause));
                }
                (self.has_links, self.last) = (true, self.last + 1);
            }
            _ => return Ok(()),
        }
        value.try_for_each_child_mut(|child| self.value(child))
    }

    fn object(&mut self, object: &mut Object) -> Result<()> {
        (self.has_links, self.last) = (true, self.last + 1);
        if Type::named(&object.class, self.classes.rules()).is_some() {
            let data = take(&mut object.fields)
                .into_iter()
                .find(|field| field.0 == DATA);
            let lacks =
                || Error::invalid_data(format_args!("the {} has no \"{DATA}\"", object.class));
            self.typed.insert(self.last, data.ok_or_else(lacks)?.1);
        } else if !self.allows_missing && !types::is_saved_by_properties(&object.class) {
            self.classes.script(&object.class)?;
        }
        Ok(())
    }

    fn path(&mut self, saved: &Text) -> Result<()> {
        if !self.paths.insert(saved.clone()) {
            return Ok(());
        }
        match resources::check_lasting_path(&self.classes.rules().resource_path(saved)) {
            Err(error) if self.allows_missing && error.kind() == ErrorKind::MissingResource => {
                Ok(())
            }
            checked => checked,
        }
    }
}
