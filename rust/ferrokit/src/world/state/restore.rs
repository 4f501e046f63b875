//! Gives components their [`State`] back.

use std::collections::VecDeque;

use ferrokit_save::{Error, Result, Step};
use godot::prelude::*;

use super::capture::Thing;
use super::layout::Access;
use super::live::Live;
use super::maker::Maker;
use super::{Referent, Saved, State};
use crate::runtime::Misuse;
use crate::save::shared::{Assignments, Builder, has_same_contents};
use crate::world::hosting::Host;

/// What [`State::restore`] did.
pub(in crate::world) struct Restored {
    /// Whether a setter ran, which may have changed the world.
    pub ran_setter: bool,
    /// The first variable that did not take its value.
    pub refusal: Option<Error>,
}

impl State {
    /// The object for each holder, given those for the components. In the world that the state was
    /// read from, they are the very objects that were read.
    pub fn objects(&self, mut objects: Vec<Variant>, is_home: bool) -> Result<Vec<Variant>> {
        if is_home {
            let others = &self.holders[self.component_count..];
            objects.extend(others.iter().map(|holder| holder.object.clone()));
            return Ok(objects);
        }
        objects.resize(self.holders.len(), Variant::nil());
        let mut maker = Maker::default();
        let mut waiting = VecDeque::from_iter(0..self.component_count);
        while let Some(at) = waiting.pop_front() {
            let holder = &self.holders[at];
            for (variable, saved) in holder.values.iter().enumerate() {
                let held = saved
                    .as_ref()
                    .map(|it| self.objects_in(&it.value))
                    .unwrap_or_default();
                if held.iter().any(|other| objects[*other].is_nil()) {
                    maker.offer(
                        &holder.layout,
                        &objects[at],
                        variable,
                        &objects[holder.root],
                    );
                }
                for other in held {
                    if objects[other].is_nil() {
                        objects[other] = maker.make(&self.holders[other].layout)?;
                        waiting.push_back(other);
                    }
                }
            }
        }
        Ok(objects)
    }

    /// Sets the variables of the [objects](Self::objects), once `host` has the state's entities.
    pub fn restore(
        &self,
        host: &Host,
        objects: &[Variant],
        is_home: bool,
    ) -> std::result::Result<Restored, Misuse> {
        let thing = |referent: &Referent| match referent {
            Referent::Entity(entity) => host.entity_object(*entity),
            Referent::Object(holder) => Ok(objects[*holder].clone()),
            Referent::Component(component, read) => {
                (host.component_object(*component)).map(|found| {
                    if found.is_nil() && is_home {
                        read.clone()
                    } else {
                        found
                    }
                })
            }
            Referent::File(it, _) | Referent::Unfiled(it) | Referent::Foreign(it) => Ok(it.clone()),
            Referent::Missing => Ok(Variant::nil()),
        };
        let things = self
            .referents
            .iter()
            .map(thing)
            .collect::<std::result::Result<_, _>>()?;
        let mut restorer = Restorer {
            host,
            is_home,
            builder: Builder::new(Live {
                things,
                originals: Vec::new(),
            }),
            assignments: Assignments::default(),
            restored: Restored {
                ran_setter: false,
                refusal: None,
            },
        };
        // Setters come last, so that they find the other variables in place. Those of an object run
        // before those of what holds it.
        for access in [
            Access::Direct,
            Access::Field,
            Access::Setter,
            Access::Accessors,
        ] {
            for (holder, object) in self.holders.iter().zip(objects).rev() {
                if !object.is_nil() {
                    restorer.variables(holder, object, access);
                }
            }
        }
        restorer.assignments.settle();
        Ok(restorer.restored)
    }
}

struct Restorer<'a> {
    host: &'a Host,
    is_home: bool,
    builder: Builder<Live>,
    assignments: Assignments,
    restored: Restored,
}

impl Restorer<'_> {
    fn variables(&mut self, holder: &super::Holder, object: &Variant, access: Access) {
        let layout = &holder.layout;
        let mut fields = match access {
            Access::Field => layout.fields(object, self.host.id),
            _ => Vec::new(),
        }
        .into_iter();
        for (index, (variable, saved)) in layout.variables.iter().zip(&holder.values).enumerate() {
            if variable.access != access {
                continue;
            }
            let (field, Some(saved)) = (fields.next(), saved) else {
                continue;
            };
            let present = field.unwrap_or_else(|| layout.value(object, index));
            if !variable.is_exported && self.holds_foreign(&present) {
                continue;
            }
            let outcome = self.build(saved).and_then(|value| {
                if access != Access::Field {
                    let is_set =
                        self.assignments
                            .put_back(object, &variable.property, &present, value);
                    self.restored.ran_setter |= is_set && access != Access::Direct;
                } else if !has_same_contents(&present, &value) {
                    layout.set_field(object, index, &value)?;
                }
                Ok(())
            });
            if let Err(error) = outcome {
                self.restored
                    .refusal
                    .get_or_insert(error.within(Step::key(&variable.name)));
            }
        }
    }

    fn holds_foreign(&self, value: &Variant) -> bool {
        Live::things_in(value)
            .iter()
            .any(|it| Thing::of(it, self.host.id).is_foreign())
    }

    fn build(&mut self, saved: &Saved) -> Result<Variant> {
        let originals = &mut self.builder.objects.originals;
        originals.clear();
        if self.is_home {
            originals.extend(saved.containers.iter().rev().cloned());
        }
        self.builder.variant(saved.value.clone())
    }
}
