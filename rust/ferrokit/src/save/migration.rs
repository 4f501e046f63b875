//! Bringing old data up to the game's version.

use std::collections::BTreeMap;

use ferrokit_save::Result;
use godot::prelude::*;

use super::convert::{Built, Classes};
use super::script::{call_back, check_data, is_blank};

/// The steps, by the version that each starts from.
#[derive(Clone, Default)]
pub(super) struct Migrations(BTreeMap<i64, Callable>);

impl Migrations {
    pub fn insert(&mut self, from_version: i64, step: Callable) {
        self.0.insert(from_version, step);
    }

    /// Whether there is a step from the `saved` version up to the `current` one.
    pub fn are_due(&self, saved: i64, current: i64) -> bool {
        self.0.range(saved.min(current)..current).next().is_some()
    }

    /// Runs those steps in order, and lets the load stand if they leave nothing missing.
    pub fn apply(
        &self,
        mut built: Built,
        saved: i64,
        current: i64,
        classes: &Classes,
    ) -> Result<Variant> {
        built.mend(classes)?;
        for (version, step) in self.0.range(saved.min(current)..current) {
            let name = format_args!("the migration from version {version}");
            let was_blank = is_blank(&built.data);
            let given = call_back(name, step, &built.data)?;
            // Null is also what a step gives that changes its argument and forgets to return it.
            let may_be_blank = was_blank && (built.data.is_nil() || !given.is_nil());
            built.data = check_data(given, may_be_blank, name)?;
            built.mend(classes)?;
        }
        built.finish(classes)
    }
}
