//! The places in loaded data where something is missing, until the game has decided on each.
//!
//! A [`KitMissing`] stands wherever it fits. A typed container that it does not fit is *loose*: it
//! has no types for the time being. A variable that it does not fit has a [`Gap`].

use std::collections::HashMap;
use std::mem::take;

use ferrokit_save::{Error, Result, Step};
use godot::prelude::*;

use super::assign::{Assignments, has_same_contents, is_container};
use super::classes::Classes;
use super::fit::Fitter;
use super::missing::{Fate, KitMissing};
use super::raw;
use super::reach::{Identity, Reach, collect, parts};
use super::variables::Variable;
use crate::runtime::{as_array, as_dictionary, get_property, set_property};
use crate::save::script::call_back;

#[derive(Default)]
pub(super) struct Gaps {
    pub missing: Vec<Gd<KitMissing>>,
    /// How many of those the game's `on_missing` has been given.
    announced: usize,
    /// The loose containers whose places are not known yet, each with an empty one of its types.
    loose: HashMap<Identity, (Variant, Variant)>,
    /// The holder and the key of each loose container, and its types. A migration may put a new
    /// container there, as `filter` gives one.
    places: Vec<(Variant, Variant, Variant)>,
    open: Vec<Gap>,
}

/// A variable that has its saved value without what is missing.
struct Gap {
    holder: Gd<Object>,
    variable: Variable,
    saved: Variant,
    /// What the variable held after that.
    given: Variant,
}

/// The missing things that a value is, or that are its own elements or keys.
fn missing_in(value: &Variant) -> Vec<Gd<KitMissing>> {
    let parts = parts(value).into_iter().flat_map(<[Variant; 2]>::from);
    parts
        .chain([value.clone()])
        .filter_map(|it| KitMissing::of(&it))
        .collect()
}

fn fate(value: &Variant) -> Option<Fate> {
    KitMissing::of(value)?.bind().fate.clone()
}

/// A value after its fate, unless that is to be removed.
fn decided(value: Variant) -> Option<Variant> {
    match fate(&value) {
        None => Some(value),
        Some(Fate::Replaced(new)) => Some(new),
        Some(Fate::Removed) => None,
    }
}

fn decided_parts(container: &Variant) -> impl Iterator<Item = (Variant, Variant)> + use<> {
    let parts = parts(container).into_iter();
    parts.filter_map(|(key, value)| decided(key).zip(decided(value)))
}

/// An untyped container with the types of `model`, if its elements have those.
fn typed_like(contents: Variant, model: &Variant) -> Option<Variant> {
    if !model.call("is_typed", &[]).booleanize() {
        return Some(contents);
    }
    let mut fitter = Fitter::default();
    fitter
        .container(&contents, model)
        .filter(|_| !fitter.is_lossy)
}

fn misfit() -> Error {
    Error::invalid_data("what replaces a KitMissing does not fit the type of its place")
}

impl Gaps {
    pub fn add_loose(&mut self, container: &Variant, model: Variant) {
        let entry = Identity::of(container).map(|it| (it, (container.clone(), model)));
        self.loose.extend(entry);
    }

    pub fn absorb(&mut self, mut other: Self) {
        self.missing.append(&mut other.missing);
        self.loose.extend(other.loose.drain());
        self.places.append(&mut other.places);
        self.open.append(&mut other.open);
    }

    /// Sets a variable if the value has something missing, and tells whether it has.
    pub fn set(
        &mut self,
        holder: &Gd<Object>,
        variable: &Variable,
        value: &Variant,
        assignments: &mut Assignments,
    ) -> bool {
        if self.missing.is_empty() || missing_in(value).is_empty() {
            return false;
        }
        // The variable gets a copy, by which the container would not be known.
        let loose = Identity::of(value).and_then(|it| self.loose.remove(&it));
        let place = |(_, model)| (holder.to_variant(), variable.property.to_variant(), model);
        self.places.extend(loose.map(place));
        if variable.checks_its_type && variable.set(holder, value, assignments) {
            return true;
        }
        let is_there = |part: &(Variant, Variant)| {
            [&part.0, &part.1]
                .iter()
                .all(|it| KitMissing::of(it).is_none())
        };
        let rest = match is_container(value) {
            true => collect(value, parts(value).into_iter().filter(is_there)),
            false => Variant::nil(),
        };
        // Otherwise the variable has another type now, and the value is kept aside as any other.
        let is_taken = variable.set(holder, &rest, assignments);
        if is_taken {
            self.open.push(Gap {
                holder: holder.clone(),
                variable: variable.clone(),
                saved: value.clone(),
                given: shallow(&holder.get(&variable.property)),
            });
        }
        is_taken
    }

    /// Lets the game decide on what it has not seen yet, and carries out all that is decided in
    /// what the roots hold.
    pub fn mend(&mut self, roots: Vec<Variant>, classes: &Classes) -> Result<()> {
        if let Some(handler) = &classes.rules().on_missing {
            for missing in &self.missing[self.announced..] {
                call_back("the function of on_missing", handler, &missing.to_variant())?;
            }
        }
        self.announced = self.missing.len();
        // A gap's own container is left as it is, to tell what was missing in it.
        let aside = self.open.iter().flat_map(|gap| {
            let inner = parts(&gap.saved).into_iter().map(|part| part.1);
            inner.chain(missing_in(&gap.saved).into_iter().map(|it| it.to_variant()))
        });
        let mut reach = Reach::of(roots.into_iter().chain(aside), classes)?;
        let mut assignments = Assignments::default();
        for at in 0..reach.things.len() {
            let (thing, place) = (
                reach.things[at].value.clone(),
                reach.things[at].place.clone(),
            );
            let loose = Identity::of(&thing).and_then(|it| self.loose.remove(&it));
            if let Some(((_, model), (holder, key))) = loose.zip(place) {
                self.places
                    .push((reach.things[holder].value.clone(), key, model));
            }
            match thing.try_to::<Gd<Object>>() {
                Ok(object) => {
                    let variables =
                        reach
                            .variables
                            .of(&object, object.get_script().is_some(), classes.rules());
                    variables
                        .iter()
                        .try_for_each(|it| mend_variable(&object, it, &mut assignments))?;
                }
                Err(_) => mend_container(&thing)?,
            }
        }
        for gap in take(&mut self.open) {
            if !gap.close(&mut assignments)? {
                self.open.push(gap);
            }
        }
        assignments.settle();
        // Inner ones first, since a container that gets its types back is a new one.
        let places = take(&mut self.places).into_iter().rev();
        self.places = places
            .filter(|(holder, key, model)| retype(holder, key, model).is_none())
            .collect();
        self.places.reverse();
        Ok(())
    }

    /// Fails if anything that is missing is still in what the roots hold.
    pub fn check(&self, roots: Vec<Variant>, classes: &Classes) -> Result<()> {
        let reach = Reach::of(roots, classes)?;
        reach.refuse_missing()?;
        for gap in self.open.iter().filter(|gap| reach.contains(&gap.holder)) {
            if let Some(missing) = gap.undecided() {
                let error = missing.bind().error();
                let cause = format_args!(
                    "{} (a typed variable held it: see on_missing)",
                    error.cause()
                );
                let error = Error::new(error.kind(), cause).within(Step::key(&gap.variable.name));
                return Err(reach.locate(&gap.holder.to_variant(), error));
            }
        }
        Ok(())
    }
}

/// The fields of a [`KitMissing`] may lead back to it.
impl Drop for Gaps {
    fn drop(&mut self) {
        for missing in &mut self.missing {
            let mut missing = missing.bind_mut();
            let contents = (take(&mut missing.fields), missing.fate.take());
            drop(missing);
            drop(contents);
        }
    }
}

impl Gap {
    fn undecided(&self) -> Option<Gd<KitMissing>> {
        missing_in(&self.saved)
            .into_iter()
            .find(|it| it.bind().fate.is_none())
    }

    /// Gives the variable what replaces the missing things, and tells whether all were decided.
    fn close(&self, assignments: &mut Assignments) -> Result<bool> {
        let present = self.holder.get(&self.variable.property);
        let is_untouched = has_same_contents(&present, &self.given);
        let value = match (
            is_container(&self.saved) && is_container(&present),
            is_untouched,
        ) {
            // A migration has given the variable another value.
            (false, false) => return Ok(true),
            _ if self.undecided().is_some() => return Ok(false),
            (false, true) => decided(self.saved.clone()).unwrap_or_default(),
            (true, true) => collect(&self.saved, decided_parts(&self.saved)),
            (true, false) => {
                let has_fate =
                    |part: &(Variant, Variant)| fate(&part.0).or(fate(&part.1)).is_some();
                let gone = parts(&self.saved).into_iter().filter(has_fate);
                let new = gone.filter_map(|(key, value)| decided(key).zip(decided(value)));
                collect(&present, parts(&present).into_iter().chain(new))
            }
        };
        match self.variable.set(&self.holder, &value, assignments) {
            true => Ok(true),
            false => Err(misfit().within(Step::key(&self.variable.name))),
        }
    }
}

fn shallow(value: &Variant) -> Variant {
    match is_container(value) {
        true => value.call("duplicate", &[]),
        false => value.clone(),
    }
}

fn mend_variable(
    object: &Gd<Object>,
    variable: &Variable,
    assignments: &mut Assignments,
) -> Result<()> {
    let value = object.get(&variable.property);
    if fate(&value).is_none()
        || variable.set(object, &decided(value).unwrap_or_default(), assignments)
    {
        return Ok(());
    }
    Err(misfit().within(Step::key(&variable.name)))
}

fn mend_container(container: &Variant) -> Result<()> {
    let is_due = missing_in(container)
        .iter()
        .any(|it| it.bind().fate.is_some());
    if is_due && !container.call("is_read_only", &[]).booleanize() {
        let contents = collect(container, decided_parts(container));
        raw::assigned(
            container.clone(),
            typed_like(contents, container).ok_or_else(misfit)?,
        );
    }
    Ok(())
}

/// Gives the container in a place its types back, if nothing is missing in it any more.
fn retype(holder: &Variant, key: &Variant, model: &Variant) -> Option<()> {
    let name = (holder.get_type() == VariantType::OBJECT)
        .then(|| key.try_to::<StringName>().ok())
        .flatten();
    let present = match (&name, as_array(holder)) {
        (Some(name), _) => get_property(holder, name),
        (_, Some(array)) => array.get(key.try_to::<u32>().ok()? as usize)?,
        _ => as_dictionary(holder)?.get(key)?,
    };
    if present.get_type() != model.get_type() || present.call("is_typed", &[]).booleanize() {
        return Some(());
    }
    let typed = typed_like(present, model)?;
    match name {
        Some(name) => _ = set_property(holder, &name, &typed),
        None if holder.call("is_read_only", &[]).booleanize() => {}
        None => _ = holder.call("set", &[key.clone(), typed]),
    }
    Some(())
}
