//! Copies data with the objects in it, so that a captured level and the running one share nothing.
//!
//! This goes through no [`Value`](ferrokit_save::Value), since a capture that stays in memory may
//! hold what no file can.

use std::collections::HashMap;
use std::task::Poll;

use godot::prelude::*;

use super::assign::Assignments;
use super::classes::Classes;
use super::resources;
use super::types::{self, Type};
use super::variables::Variables;
use crate::runtime::{Callback, Endless, call_method, deep_copy, deep_copy_with, frame};
use crate::save::script::call_back;

/// Copies any number of values. An object that is in several of them has one copy.
pub(crate) struct Detacher {
    /// The project's resources that were met, which are shared.
    pub(super) resources: Vec<Gd<Resource>>,
    classes: Classes,
    variables: Variables,
    /// Each original and its copy, in the order in which they were met.
    pairs: Vec<Pair>,
    indices: HashMap<InstanceId, usize>,
    filled: usize,
    may_have_circle: bool,
}

struct Pair {
    original: Gd<RefCounted>,
    copy: Gd<RefCounted>,
    /// How often the copied values hold it themselves, and not through another object.
    held: i32,
    /// Whether the copy was made from the original's data, and so needs no variables set.
    is_whole: bool,
}

impl Detacher {
    pub fn new() -> Self {
        Self {
            resources: Vec::new(),
            classes: Classes::of_all_subsystems(),
            variables: Variables::default(),
            pairs: Vec::new(),
            indices: HashMap::new(),
            filled: 0,
            may_have_circle: false,
        }
    }

    /// The objects are filled one after another, so a long chain of them needs no deep stack.
    pub fn copy(&mut self, value: &Variant) -> Result<Variant, Endless> {
        let copy = deep_copy_with(value, &mut |object| self.object(object, true))?;
        let (mut assignments, mut outcome) = (Assignments::default(), Ok(copy));
        let mut members = Vec::new();
        while let Some(pair) = self.pairs.get(self.filled) {
            let [original, target]: [Gd<Object>; 2] =
                [&pair.original, &pair.copy].map(|it| it.clone().upcast());
            self.filled += 1;
            if pair.is_whole {
                continue;
            }
            if let Some(converter) = self.classes.rules().members(&original).cloned() {
                let data =
                    call_back("", &converter.to_data, &original.to_variant()).unwrap_or_default();
                // What cannot be saved gives a message, and that member stays as in a new object.
                if data.get_type() == VariantType::DICTIONARY {
                    let data = deep_copy_with(&data, &mut |object| self.object(object, false))?;
                    members.push((converter.from_data, target.to_variant(), data));
                }
            }
            for variable in self
                .variables
                .of(&original, true, self.classes.rules())
                .iter()
            {
                let (property, value) = (&variable.property, original.get(&variable.property));
                match deep_copy_with(&value, &mut |object| self.object(object, false)) {
                    Ok(value) => _ = assignments.set(&target, property, variable.declared, &value),
                    Err(why) => outcome = Err(why),
                }
            }
        }
        assignments.settle();
        for (setter, target, data) in members {
            _ = Callback::new(setter).and_then(|it| it.call([&target, &data]));
        }
        outcome
    }

    fn object(&mut self, value: &Variant, is_outermost: bool) -> Variant {
        let Ok(original) = value.try_to::<Gd<RefCounted>>() else {
            return value.clone();
        };
        let index = match self.indices.get(&original.instance_id()) {
            Some(index) => {
                self.may_have_circle |= !is_outermost;
                *index
            }
            None => {
                let Some((copy, is_whole)) = self.counterpart(&original.clone().upcast()) else {
                    return value.clone();
                };
                self.indices
                    .insert(original.instance_id(), self.pairs.len());
                self.pairs.push(Pair {
                    original,
                    copy,
                    held: 0,
                    is_whole,
                });
                self.pairs.len() - 1
            }
        };
        self.pairs[index].held += i32::from(is_outermost);
        self.pairs[index].copy.to_variant()
    }

    /// The object that takes the original's variables, unless the original is to be shared, and
    /// whether it has them already.
    fn counterpart(&mut self, original: &Gd<Object>) -> Option<(Gd<RefCounted>, bool)> {
        if let Ok(resource) = original.clone().try_cast()
            && resources::lasting_path(&resource)
                .is_some_and(|path| resources::is_the_projects(&resource, &path))
        {
            self.resources.push(resource);
            return None;
        }
        let Some(script) = original.get_script() else {
            let name = types::name_of(original, self.classes.rules())?;
            let Some(kind) = Type::named(&name, self.classes.rules()) else {
                return Some((types::instantiate(&name), false));
            };
            let data = kind.data_of(&original.clone().cast()).ok()?;
            return Some((kind.make(&deep_copy(&data).ok()?).ok()?, true));
        };
        self.classes.has_class_of(original).then_some(())?;
        let copy = call_method(&script.to_variant(), &"new".into(), &[])?;
        Some((copy.try_to().ok()?, false))
    }

    /// Frees copies that hold each other once the game has let go of the copied values. It never
    /// sees those circles, so it could not break them itself. Call it while it holds the values.
    pub fn free_circles_later(self) {
        if self.may_have_circle {
            let at_rest = |pair: Pair| (pair.copy.get_reference_count() - pair.held, pair.copy);
            let mut circles = Circles(self.pairs.into_iter().map(at_rest).collect());
            frame::poll_each_frame(move || circles.free_if_alone());
        }
    }
}

/// Objects, each with the count of references that it has when only the others hold it.
struct Circles(Vec<(i32, Gd<RefCounted>)>);

impl Circles {
    fn free_if_alone(&mut self) -> Poll<()> {
        if self
            .0
            .iter()
            .any(|(alone, object)| object.get_reference_count() != *alone)
        {
            return Poll::Pending;
        }
        // An object's variables go with its script.
        for (_, object) in &mut self.0 {
            object.set_script(Gd::null_arg());
        }
        self.0.clear();
        Poll::Ready(())
    }
}

/// The last frame may be the one that let go of them.
impl Drop for Circles {
    fn drop(&mut self) {
        let _ = self.free_if_alone();
    }
}
