//! Bringing old data up to the game's version.

use std::collections::BTreeMap;

use ferrokit_save::Result;
use godot::prelude::*;

use super::script::{check_data, is_blank, script_failed};
use crate::runtime::Callback;

/// The steps, by the version that each starts from.
#[derive(Clone, Default)]
pub(super) struct Migrations(BTreeMap<i64, Callable>);

impl Migrations {
    pub fn insert(&mut self, from_version: i64, step: Callable) {
        self.0.insert(from_version, step);
    }

    /// Runs the steps from the `saved` version up to the `current` one, in order.
    pub fn apply(&self, mut data: Variant, saved: i64, current: i64) -> Result<Variant> {
        for (version, step) in self.0.range(saved.min(current)..current) {
            let name = format_args!("the migration from version {version}");
            let was_blank = is_blank(&data);
            let given = (Callback::new(step.clone()).and_then(|step| step.call([&data])))
                .map_err(|_| {
                    script_failed(name, "cannot be called with the data as its one argument")
                })?
                .ok_or_else(|| script_failed(name, "belongs to an object that was freed"))?;
            // Null is also what a step gives that changes its argument and forgets to return it.
            let may_be_blank = was_blank && (data.is_nil() || !given.is_nil());
            data = check_data(given, may_be_blank, name)?;
        }
        Ok(data)
    }
}
