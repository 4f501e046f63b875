//! Hears of edits to the shapes that are in use.

use std::sync::{Arc, Mutex, PoisonError};

use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::world::level::Subscription;

#[derive(Default)]
pub(super) struct ShapeEdits {
    /// With how many times each shape is in use.
    subscriptions: FxHashMap<InstanceId, (Option<Subscription>, usize)>,
    edited: Arc<Mutex<FxHashSet<InstanceId>>>,
}

impl ShapeEdits {
    pub fn watch(&mut self, shape: InstanceId) {
        let subscribe = || {
            let edited = self.edited.clone();
            let note = move || {
                let mut edited = edited.lock().unwrap_or_else(PoisonError::into_inner);
                edited.insert(shape);
            };
            let resource = Gd::try_from_instance_id(shape).ok();
            (resource.map(|it| Subscription::new(it, note)), 0)
        };
        self.subscriptions.entry(shape).or_insert_with(subscribe).1 += 1;
    }

    pub fn unwatch(&mut self, shape: InstanceId) {
        if let Some((_, uses)) = self.subscriptions.get_mut(&shape) {
            *uses -= 1;
            if *uses == 0 {
                self.subscriptions.remove(&shape);
            }
        }
    }

    /// The shapes that were edited since this was last asked.
    pub fn take(&self) -> FxHashSet<InstanceId> {
        std::mem::take(&mut self.edited.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
