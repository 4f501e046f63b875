//! Leaving nothing behind when a load fails.

use godot::prelude::*;

use super::assign::Assignments;
use super::objects::UNKNOWN_FIELDS;

/// What a load has done that would outlast its data. Unless it is dismissed, dropping it takes
/// that back.
#[derive(Default)]
#[must_use]
pub(crate) struct Undo {
    /// The variables of the project's resources, as they were before.
    pub(super) variables: Vec<(Gd<Object>, StringName, Variant)>,
    /// The new objects that hold each other, and so would never be freed.
    pub(super) circles: Vec<Gd<Object>>,
}

impl Undo {
    /// Adds a new object of a script, which may come to hold itself.
    pub fn add_object(&mut self, object: Gd<Object>) {
        self.circles.push(object);
    }

    pub(super) fn absorb(&mut self, mut other: Self) {
        self.variables.append(&mut other.variables);
        self.circles.append(&mut other.circles);
    }

    /// Lets the load stand.
    pub fn dismiss(mut self) {
        self.variables.clear();
        self.circles.clear();
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        let mut assignments = Assignments::default();
        for (resource, property, value) in &self.variables {
            if resource.get(property) == *value {
                assignments.keep(resource, property, value);
            } else {
                assignments.set(resource, property, VariantType::NIL, value);
            }
        }
        assignments.settle();
        // An object's variables go with its script, and no setter runs. All of the objects are
        // held meanwhile, so that a circle that is cut open is not freed by recursion.
        for object in &mut self.circles {
            object.set_script(Gd::null_arg());
            object.remove_meta(UNKNOWN_FIELDS);
        }
    }
}
