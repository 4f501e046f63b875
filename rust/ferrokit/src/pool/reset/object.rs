//! The values of one node or object, as they were after `_ready`.

use std::rc::Rc;

use godot::prelude::*;

use super::class::Property;
use super::container::{identity, is_container, is_identical, null_if_freed};
use super::getters::PlainGetter;
use super::schema::Schema;
use crate::pool::prefetch::Footprint;
use crate::pool::{direct, live, tally};

/// A setter can change another property, as `hframes` does `frame`. So the comparison is repeated
/// until it finds nothing, but no more often than this.
const MAX_PASSES: usize = 3;

pub(super) struct SavedObject {
    pub object: Gd<Object>,
    /// The same, if it is a node.
    pub node: Option<Gd<Node>>,
    pub schema: Rc<Schema>,
    /// The properties that keep an idle node out of the game, which its `Part` restores.
    skipped: Vec<StringName>,
    /// The values of the class's plain properties, one after the other.
    plain: Rc<[u64]>,
    /// Those of its other properties, and then those of `extras`. `None` stands for a property
    /// whose getter gives something else each time.
    boxed: Vec<Option<Variant>>,
    extras: Rc<[Property]>,
    variables: Vec<Variable>,
    metadata: Vec<(StringName, Variant)>,
    script: Variant,
}

struct Variable {
    value: Variant,
    /// Its getter gives a new container each time, so only the contents can be compared.
    is_copied: bool,
}

impl SavedObject {
    pub fn capture(
        object: Gd<Object>,
        schema: Rc<Schema>,
        skipped: Vec<StringName>,
    ) -> Option<Self> {
        let mut variables = Vec::with_capacity(schema.variables.len());
        for name in &schema.variables {
            let (value, again) = (direct::get(&object, name)?, direct::get(&object, name)?);
            let is_copied = is_container(&value) && identity(&value) != identity(&again);
            variables.push(Variable { value, is_copied });
        }
        let address = direct::address(&object)?;
        // SAFETY: the object was just found alive, and the schema is its own.
        let plain = unsafe { PlainGetter::read_all(&schema.class.plain_getters, address) };
        let mut saved = Self {
            plain: schema.share(&plain),
            boxed: Vec::new(),
            extras: schema.extras(&live(&object)?),
            metadata: (direct::meta_list(&object)?.iter_shared())
                .map(|name| (name.clone(), object.get_meta(&name)))
                .collect(),
            script: direct::script(&object)?,
            node: object.clone().try_cast().ok(),
            object,
            schema,
            skipped,
            variables,
        };
        for at in 0..saved.schema.class.boxed.len() + saved.extras.len() {
            let value = copy_of(&saved.read_boxed(at)?);
            let is_steady = is_equal(&saved.read_boxed(at)?, &value);
            saved.boxed.push(is_steady.then_some(value));
        }
        Some(saved)
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.add(&self.boxed[..]);
        footprint.add(&self.variables[..]);
        footprint.add(&self.skipped[..]);
    }

    /// The values through which it holds objects and containers.
    pub fn held(&self) -> impl Iterator<Item = &Variant> {
        // The engine keeps copies of the containers that it is given.
        let properties = self.boxed.iter().flatten().filter(|it| !is_container(it));
        (self.variables.iter().filter(|it| !it.is_copied))
            .map(|variable| &variable.value)
            .chain(self.metadata.iter().map(|(_, value)| value))
            .chain(properties)
    }

    /// Whether a variable that held `value` after `_ready` has let go of it.
    pub fn has_dropped(&self, value: &Variant) -> bool {
        (self.schema.variables.iter().zip(&self.variables))
            .any(|(name, saved)| is_identical(&saved.value, value) && self.differs(name, saved))
    }

    /// Whether it is there, with the script that it had.
    pub fn is_intact(&self) -> bool {
        direct::script(&self.object).is_some_and(|script| is_identical(&script, &self.script))
    }

    pub fn is_changed(&self) -> bool {
        let mut is_changed = (self.schema.variables.iter().zip(&self.variables))
            .any(|(name, saved)| self.differs(name, saved));
        self.for_changed_properties(|_, _| is_changed = true);
        is_changed || self.is_metadata_changed()
    }

    /// Sets the variables that changed. A new instance announces none of its first values, so
    /// whatever the setters emit is not heard.
    pub fn restore_variables(&self) -> Option<()> {
        for _ in 0..MAX_PASSES {
            let mut was_blocking = None;
            for (name, saved) in self.schema.variables.iter().zip(&self.variables) {
                if self.differs(name, saved) {
                    if was_blocking.is_none() {
                        was_blocking = direct::is_blocking_signals(&self.object);
                        direct::set_block_signals(&self.object, &true);
                    }
                    let value = match saved.is_copied {
                        true => copy_of(&saved.value),
                        false => null_if_freed(&saved.value),
                    };
                    direct::set(&self.object, name, &value);
                }
            }
            direct::set_block_signals(&self.object, &was_blocking?);
        }
        Some(())
    }

    fn differs(&self, name: &StringName, saved: &Variable) -> bool {
        direct::get(&self.object, name).is_some_and(|present| match saved.is_copied {
            true => present != saved.value,
            false => !is_identical(&present, &saved.value) && !is_lost(&present, &saved.value),
        })
    }

    pub fn restore_metadata(&self) -> Option<()> {
        if self.is_metadata_changed() {
            for name in direct::meta_list(&self.object)?.iter_shared() {
                live(&self.object)?.remove_meta(&name);
            }
            for (name, value) in &self.metadata {
                live(&self.object)?.set_meta(name, value);
            }
        }
        Some(())
    }

    fn is_metadata_changed(&self) -> bool {
        if self.metadata.is_empty() && self.node.as_ref().and_then(tally::metadata) == Some(0) {
            return false;
        }
        let object = &self.object;
        direct::meta_list(object).is_some_and(|names| {
            names.len() != self.metadata.len()
                || (self.metadata.iter()).any(|(name, saved)| {
                    !object.has_meta(name) || !is_identical(&object.get_meta(name), saved)
                })
        })
    }

    /// Sets the engine's properties that changed, and tells whether that may have had other effects.
    pub fn restore_properties(&self) -> bool {
        for pass in 0..MAX_PASSES {
            let mut had_effects = false;
            self.for_changed_properties(|property, value| {
                had_effects |= !property.is_independent;
                property.write(&self.object, &value);
            });
            if !had_effects {
                return pass > 0;
            }
        }
        true
    }

    /// Calls `act` with each property that changed, and its saved value. `act` may run scripts.
    fn for_changed_properties(&self, mut act: impl FnMut(&Property, Variant)) -> Option<()> {
        let class = &*self.schema.class;
        // Resources and texts come first, since they set the range of many a number.
        for (at, saved) in self.boxed.iter().enumerate() {
            if let Some(saved) = saved
                && !is_equal(&self.read_boxed(at)?, saved)
                && let property = self.boxed_property(at)
                && !self.skipped.contains(&property.name)
            {
                act(property, copy_of(saved));
            }
        }
        let address = direct::address(&self.object)?;
        // SAFETY: the object was just found alive, and the schema is its own.
        let present = unsafe { PlainGetter::read_all(&class.plain_getters, address) };
        if present[..] == self.plain[..] {
            return Some(());
        }
        let mut start = 0;
        for (getter, property) in class.plain_getters.iter().zip(&class.plain) {
            let words = start..start + getter.words;
            start = words.end;
            if words.clone().any(|at| present[at] != self.plain[at])
                && !self.skipped.contains(&property.name)
            {
                act(property, getter.to_variant(&self.plain[words]));
            }
        }
        Some(())
    }

    fn boxed_property(&self, at: usize) -> &Property {
        let declared = &self.schema.class.boxed;
        (declared.get(at)).map_or_else(|| &self.extras[at - declared.len()], |(it, _)| it)
    }

    fn read_boxed(&self, at: usize) -> Option<Variant> {
        match self.schema.class.boxed.get(at) {
            Some((_, Some(getter))) => {
                let address = direct::address(&self.object)?;
                // SAFETY: the object was just found alive, and the schema is its own.
                Some(unsafe { getter.read(address) })
            }
            _ => direct::get(&self.object, &self.boxed_property(at).name),
        }
    }
}

/// Whether null already stands in for an object that has been freed.
fn is_lost(present: &Variant, saved: &Variant) -> bool {
    present.is_nil() && null_if_freed(saved).is_nil()
}

/// Compares the values of an engine's property, whose containers are copies.
fn is_equal(present: &Variant, saved: &Variant) -> bool {
    is_identical(present, saved)
        || (is_container(saved) && present == saved)
        || is_lost(present, saved)
}

fn copy_of(value: &Variant) -> Variant {
    match is_container(value) {
        true => value.call("duplicate", &[]),
        false => null_if_freed(value),
    }
}
