//! How a pool behaves.

use godot::prelude::*;

use super::KitPool;
use crate::runtime::Misuse;
use crate::runtime::settings::{Defaults, Property};

/// More nodes than a game can hold: a count above it is a mistake that would exhaust the memory.
const MAX_COUNT: usize = 1_000_000;

pub(crate) const DEFAULTS: Defaults<KitPool> = Defaults {
    section: "pools",
    properties: || {
        let it = Settings::default();
        let (size, budget) = (it.initial_size as i64, it.prewarm_budget_msec);
        vec![
            Property::new("initial_size", size, KitPool::set_initial_size),
            Property::new("reset_mode", it.reset_mode as i64, KitPool::set_reset_mode),
            Property::new("detach_idle", it.detach_idle, KitPool::set_detach_idle),
            Property::new(
                "prewarm_budget_msec",
                budget,
                KitPool::set_prewarm_budget_msec,
            ),
        ]
    },
};

/// What a pool does when `max_size` nodes are active and another is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Overflow {
    /// Makes another node, and frees the surplus as it comes back.
    Grow,
    /// Releases the node that has been active the longest.
    RecycleOldest,
    /// Gives nothing.
    Refuse,
}

impl Overflow {
    /// In the order of the `OVERFLOW_*` constants.
    pub(super) const ALL: [Self; 3] = [Self::Grow, Self::RecycleOldest, Self::Refuse];
}

/// Whether a reused node gets back its state after `_ready`. Scenes store these numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum ResetMode {
    Default = 0,
    None = 2,
}

impl ResetMode {
    /// The mode for each number that a scene can hold. 1 asked for what the default does.
    pub(super) const ALL: [Self; 3] = [Self::Default, Self::Default, Self::None];
}

/// The properties of a `KitPool`, apart from its scene.
#[derive(Debug, Clone, Copy)]
pub(super) struct Settings {
    pub container: Option<InstanceId>,
    pub initial_size: usize,
    /// 0 means no limit.
    pub max_size: usize,
    pub overflow: Overflow,
    pub reset_mode: ResetMode,
    pub detach_idle: bool,
    pub prewarm_budget_msec: f64,
}

impl Settings {
    pub fn limit(&self) -> usize {
        match self.max_size {
            0 => usize::MAX,
            limit => limit,
        }
    }

    pub fn container(&self) -> Option<Gd<Node>> {
        Gd::try_from_instance_id(self.container?).ok()
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            container: None,
            initial_size: 10,
            max_size: 0,
            overflow: Overflow::Grow,
            reset_mode: ResetMode::Default,
            detach_idle: false,
            prewarm_budget_msec: 2.0,
        }
    }
}

pub(super) fn check_count(count: i64) -> Result<usize, Misuse> {
    let possible = usize::try_from(count).ok().filter(|it| *it <= MAX_COUNT);
    possible.ok_or_else(|| {
        Misuse::new(
            format!("{count} is no possible number of nodes"),
            format!("Give one from 0 to {MAX_COUNT}"),
        )
    })
}

/// The choice that one of the `KitPool.PREFIX_*` constants stands for.
pub(super) fn choose<T: Copy>(choices: &[T], number: i64, prefix: &str) -> Result<T, Misuse> {
    let choice = usize::try_from(number).ok().and_then(|at| choices.get(at));
    choice.copied().ok_or_else(|| {
        Misuse::new(
            format!("{number} is not one of its values"),
            format!("Use a KitPool.{prefix}_* constant"),
        )
    })
}
