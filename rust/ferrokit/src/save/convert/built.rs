//! Data that has been built, and that a migration may still change or refuse.

use std::mem::take;

use ferrokit_save::{Error, Result};
use godot::prelude::*;

use super::classes::Classes;
use super::gaps::Gaps;
use super::reach::Reach;
use super::undo::Undo;
use crate::runtime::Callback;
use crate::save::script::script_failed;

/// Dropping it without [`finish`](Self::finish) takes back what building it did to resources.
#[derive(Default)]
#[must_use]
pub(crate) struct Built {
    pub data: Variant,
    pub(super) undo: Undo,
    pub(super) gaps: Gaps,
    /// The project's resources that got changes, and keep them whatever becomes of the data.
    pub(super) changed: Vec<Variant>,
    /// C# objects, each with the function that sets the members which the engine cannot, and the
    /// data for those. C# takes no [`KitMissing`](super::KitMissing), so they wait for `on_missing`.
    pub(super) members: Vec<(Variant, Callable, Variant)>,
}

impl Built {
    /// Data that a script has made.
    pub fn of(data: Variant) -> Self {
        Self {
            data,
            ..Self::default()
        }
    }

    /// Takes over the rest of another, whose data may become part of this one's.
    pub fn absorb(&mut self, mut other: Self) -> Variant {
        self.undo.absorb(other.undo);
        self.gaps.absorb(other.gaps);
        self.changed.append(&mut other.changed);
        self.members.append(&mut other.members);
        other.data
    }

    /// Carries out what the game has decided about missing things. Call it before the first
    /// migration, and after each.
    pub fn mend(&mut self, classes: &Classes) -> Result<()> {
        let members = take(&mut self.members);
        if !self.gaps.missing.is_empty() {
            // In an array, the data itself can be replaced too.
            let root = VarArray::from_iter([self.data.clone()]);
            let waiting = || members.iter().map(|it| it.2.clone());
            let roots = [root.to_variant()].into_iter().chain(self.changed.clone());
            self.gaps.mend(roots.chain(waiting()).collect(), classes)?;
            self.data = root.get(0).unwrap_or_default();
            Reach::of(waiting(), classes)?.refuse_missing()?;
        }
        for (object, setter, data) in members {
            let answer = Callback::new(setter).and_then(|it| it.call([&object, &data]));
            match answer
                .ok()
                .flatten()
                .and_then(|it| it.try_to::<String>().ok())
            {
                Some(fault) if fault.is_empty() => {}
                Some(fault) => return Err(Error::invalid_data(fault)),
                None => return Err(script_failed("setting the members of a C# class", "failed")),
            }
        }
        Ok(())
    }

    /// Lets the load stand, unless something that is missing is still in the data.
    pub fn finish(self, classes: &Classes) -> Result<Variant> {
        if !self.gaps.missing.is_empty() {
            let roots = [self.data.clone()].into_iter().chain(self.changed);
            self.gaps.check(roots.collect(), classes)?;
        }
        self.undo.dismiss();
        Ok(self.data)
    }

    /// [`mend`](Self::mend) and [`finish`](Self::finish), for data that has no migrations.
    pub fn accept(mut self, classes: &Classes) -> Result<Variant> {
        self.mend(classes)?;
        self.finish(classes)
    }
}
