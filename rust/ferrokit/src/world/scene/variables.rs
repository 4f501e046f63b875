//! The script variables of a scene, from when they are read until they are set.

use std::rc::Rc;

use ferrokit_save::{Error, Result, Step, Value};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::mistakes::Mistakes;
use super::pace::Pace;
use super::values::Owner;
use crate::runtime::describe;
use crate::save::shared::{Assignments, Builder, Undo, has_same_contents};
use crate::world::state::{Access, Live, for_each_reference};

/// A value for a variable.
pub(super) struct Pending {
    pub owner: Owner,
    pub variable: usize,
    pub value: Value,
    /// The way to the owner's fields from the root of the scene.
    pub way: Rc<[Step]>,
}

/// Sets the variables in three stages, each of which takes those that can be set by then.
pub(super) struct Variables {
    /// Those of an object come before those of what holds it.
    pending: Vec<Pending>,
    /// Those that have been set, by their owner.
    done: FxHashMap<Option<InstanceId>, Vec<Pending>>,
    builder: Builder<Live>,
    /// The index in the scene of each live thing that is an entity.
    entities: FxHashMap<u32, usize>,
    assignments: Assignments,
    undo: Option<Undo>,
}

impl Variables {
    pub fn new(
        pending: Vec<Pending>,
        live: Live,
        entities: FxHashMap<u32, usize>,
        undo: Undo,
    ) -> Self {
        let (builder, assignments) = (Builder::new(live), Assignments::default());
        Self {
            pending,
            done: FxHashMap::default(),
            builder,
            entities,
            assignments,
            undo: Some(undo),
        }
    }

    /// Sets what needs no world, and tries the rest with null for each entity.
    pub async fn set_before_spawning(&mut self, mistakes: &Mistakes, pace: &Pace) -> Result<()> {
        for pending in std::mem::take(&mut self.pending) {
            pace.breathe().await;
            let mut waits = pending.access() == Access::Accessors;
            for_each_reference(&pending.value, &mut |it| {
                waits |= self.entities.contains_key(&it)
            });
            let outcome = match waits {
                true => self.builder.variant(pending.value.clone()).map(drop),
                false => self.set(&pending),
            };
            if mistakes
                .forgive(outcome.map_err(|error| pending.place(error)))?
                .is_some()
            {
                match waits {
                    true => self.pending.push(pending),
                    false => self.keep(pending),
                }
            }
        }
        Ok(())
    }

    /// Sets what holds entities, given the object for each entity's index. The load then stands.
    pub fn set_entities(&mut self, object: impl Fn(usize) -> Variant, mistakes: &Mistakes) {
        self.undo.take().into_iter().for_each(Undo::dismiss);
        for (thing, entity) in &self.entities {
            self.builder.objects.things[*thing as usize] = object(*entity);
        }
        let due = Vec::from_iter(
            self.pending
                .extract_if(.., |it| it.access() != Access::Accessors),
        );
        self.set_all(&due, mistakes);
        due.into_iter().for_each(|it| self.keep(it));
    }

    /// Gives a component the values again that it has had so far.
    pub fn set_again(&mut self, component: &Variant) {
        let done = self.done.remove(&component.object_id_unchecked());
        // What they refuse was noted the first time.
        self.set_all(&done.unwrap_or_default(), &Mistakes::left_out());
    }

    fn keep(&mut self, pending: Pending) {
        let owner = pending.owner.object.object_id_unchecked();
        self.done.entry(owner).or_default().push(pending);
    }

    /// Sets what has a getter and a setter, after `_on_create`, which those may rely on. Where they
    /// only pass on something else, the value is there already.
    pub fn set_accessors(&mut self, mistakes: &Mistakes) {
        let mut due = std::mem::take(&mut self.pending);
        due.retain(
            |Pending {
                 owner,
                 variable,
                 value,
                 ..
             }| {
                let present = owner.layout.value(&owner.object, *variable);
                let is_there = |it: Variant| has_same_contents(&present, &it);
                !self.builder.variant(value.clone()).is_ok_and(is_there)
            },
        );
        self.set_all(&due, mistakes);
    }

    /// Frees what is left of it, a little for each item.
    pub fn dismantle(self) -> impl Iterator<Item = ()> {
        self.done
            .into_values()
            .map(drop)
            .chain(self.builder.objects.things.into_iter().map(drop))
    }

    fn set_all(&mut self, due: &[Pending], mistakes: &Mistakes) {
        for pending in due {
            if let Err(error) = self.set(pending) {
                mistakes.note(pending.place(error));
            }
        }
        std::mem::take(&mut self.assignments).settle();
    }

    fn set(
        &mut self,
        Pending {
            owner,
            variable: index,
            value,
            ..
        }: &Pending,
    ) -> Result<()> {
        let (variable, value) = (
            &owner.layout.variables[*index],
            self.builder.variant(value.clone())?,
        );
        if variable.access == Access::Field {
            return owner.layout.set_field(&owner.object, *index, &value);
        }
        let object = owner.object.to();
        match self.assignments.set(
            &object,
            &variable.property,
            variable.declared.builtin,
            &value,
        ) {
            true => Ok(()),
            false => Err(Error::invalid_data(format_args!(
                "the variable does not take {}",
                describe(&value)
            ))),
        }
    }
}

impl Pending {
    fn access(&self) -> Access {
        self.owner.layout.variables[self.variable].access
    }

    fn place(&self, error: Error) -> Error {
        let name = &self.owner.layout.variables[self.variable].name;
        error
            .within(Step::key(name))
            .within_all(self.way.iter().cloned())
    }
}
