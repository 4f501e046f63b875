//! Flow fields: one wave for each size of follower, of which each step spreads a bounded part.

use std::sync::Arc;

use glam::Vec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::chart::{Chart, Terms};
use super::drive::{Agent, Vehicle};
use super::wave::Wave;
use crate::walls::Walls;
use crate::{Entity, Steering, Store, TypeKey};

/// How many cells all waves together pass in a step.
const CELLS_PER_STEP: usize = 4096;

/// Each wave that is under way passes at least this many.
const LEAST_CELLS: usize = 256;

/// A field reaches at most this many cells from its entity.
const FURTHEST_REACH: f32 = 510.0;

/// While its entity stays in one cell, a wave starts at most once in this many steps.
const STEPS_PER_WAVE: u32 = 8;

/// A size that nobody has had for this many steps is dropped.
const STEPS_TO_FORGET: u32 = 120;

/// Followers' radii are rounded up to this share of a cell, and large ones to three binary digits.
const SIZE_STEP: f32 = 1.0 / 8.0;

/// In pixels: a size is this much less than its round number, so that it fits a corridor twice as wide.
const SIZE_SLACK: f32 = 0.1;

component! {
    /// Shows the way to this entity round the walls, to each [KitSteering2D] that has it as its target and
    /// whose mode is [constant KitSteering2D.FOLLOW_FIELD].
    ///
    /// It keeps up with the entity and with the walls, in a bounded time per step, and leads each follower
    /// only through gaps that are wide enough for it. It costs nothing while nobody follows it.
    #[class("KitFlowField2D")]
    pub struct FlowField {
        /// The width of its square cells. It should be no more than that of the narrowest corridor.
        #[field(range(1.0, 1e4), unit("px"))]
        cell_size: f32 = 16.0,
        /// How far it reaches from the entity, along each axis, up to 510 cells. A way must stay within that.
        #[field(range(1.0, 1e6), unit("px"))]
        radius: f32 = 1000.0,
        /// The layers whose static colliders are walls. One-way colliders and the entity's own are not.
        #[field(layers())]
        solid_mask: u32 = 1,
    }
}

impl FlowField {
    /// The number of the size that holds followers of this radius.
    #[inline]
    fn size_of(&self, radius: f32) -> u32 {
        let steps =
            (((radius + SIZE_SLACK) / (self.cell_size * SIZE_STEP)) as u32).min(1 << 20) + 1;
        steps.next_multiple_of(1 << steps.ilog2().saturating_sub(2))
    }

    fn terms(&self, owner: u32, size: u32) -> Terms {
        let reach = (self.radius / self.cell_size).ceil().min(FURTHEST_REACH);
        Terms {
            cell_size: self.cell_size,
            radius: size as f32 * self.cell_size * SIZE_STEP - SIZE_SLACK,
            mask: self.solid_mask,
            owner,
            side: 2 * reach as i32 + 1,
        }
    }
}

/// The waves of one field for one size of follower.
#[derive(Clone, Serialize, Deserialize)]
struct Tide {
    owner: Entity,
    size: u32,
    /// What the waves were measured with.
    cell_size: f32,
    /// The one that is under way. Followers use it as far as it has come.
    rising: Option<Arc<Wave>>,
    /// The last one that ran its course.
    whole: Option<Arc<Wave>>,
    /// How many steps ago a wave last started, and a follower last asked.
    age: u32,
    idleness: u32,
}

/// All of the flow fields that a snapshot keeps. A copy shares the waves until one spreads.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Waves(Vec<Tide>);

#[derive(Default)]
pub(crate) struct Fields {
    pub waves: Waves,
    /// By the slot of the field's entity and the size.
    charts: FxHashMap<(u32, u32), Chart>,
}

impl Fields {
    /// The layers that are walls to any field that may be followed.
    pub fn solid_mask(store: &Store) -> u32 {
        if store.count(TypeKey::of::<Steering>()) == 0 {
            return 0;
        }
        let fields = store.columns.view::<FlowField>();
        fields.iter().fold(0, |mask, (_, it)| mask | it.solid_mask)
    }

    /// Drops what the changes to the walls have outdated, and the fields that are gone or have no followers.
    pub fn prepare(&mut self, store: &Store, walls: &mut Walls) {
        let fields = store.columns.view::<FlowField>();
        self.waves.0.retain_mut(|tide| {
            tide.idleness += 1;
            let field = fields
                .get(tide.owner.slot)
                .filter(|_| store.contains(tide.owner));
            field.is_some_and(|it| it.cell_size == tide.cell_size)
                && tide.idleness <= STEPS_TO_FORGET
        });
        let mut charts = std::mem::take(&mut self.charts);
        for Tide { owner, size, .. } in self.waves.0.iter().filter(|_| walls.is_in_use()) {
            let key = (owner.slot, *size);
            self.charts.extend(charts.remove_entry(&key));
        }
        for (layer, area) in walls.changes.drain(..) {
            let affected = self
                .charts
                .values_mut()
                .filter(|it| it.terms.mask & layer != 0);
            affected.for_each(|it| it.forget(&area));
        }
    }

    /// Spreads the waves that the agents follow, and gives each the direction and the distance of its way.
    pub(super) fn guide(&mut self, store: &Store, walls: &mut Walls, agents: &mut [Agent]) {
        let followers = self.enlist(store, agents);
        let fields = store.columns.view::<FlowField>();
        let in_use = followers.iter().filter(|it| !it.is_empty()).count();
        let budget = (CELLS_PER_STEP / in_use.max(1)).max(LEAST_CELLS);
        for (tide, followers) in
            (self.waves.0.iter_mut().zip(followers)).filter(|it| !it.1.is_empty())
        {
            let slot = tide.owner.slot;
            let terms = (fields.get(slot).expect("it has a field")).terms(slot, tide.size);
            let chart = (self.charts.entry((slot, tide.size))).or_insert_with(|| Chart::new(terms));
            if chart.terms != terms {
                *chart = Chart::new(terms);
            }
            tide.advance(
                chart,
                walls,
                store.placements[slot as usize].transform.position,
                budget,
            );
            for index in followers {
                let agent = &mut agents[index];
                let mut waves = [&tide.rising, &tide.whole].into_iter().flatten();
                if let Some(course) = waves.find_map(|it| it.course(chart, walls, agent))
                    && let Some(direction) = course.direction
                {
                    // What is close by, but behind a wall, is not reached.
                    agent.is_there &= course.distance <= agent.distance + 2.0 * terms.cell_size;
                    agent.distance = course.distance.max(agent.distance);
                    agent.direction = match agent.vehicle {
                        Vehicle::Mover => direction,
                        _ => chart.deflect(walls, agent.position, direction, agent.personal_space),
                    };
                }
            }
        }
    }

    /// The indices of the followers of each tide, which is started if it is new.
    fn enlist(&mut self, store: &Store, agents: &[Agent]) -> Vec<Vec<usize>> {
        let (fields, tides) = (store.columns.view::<FlowField>(), &mut self.waves.0);
        let keys = tides.iter().map(|it| (it.owner.slot, it.size));
        let mut numbers = FxHashMap::from_iter(keys.zip(0..));
        let mut followers = vec![Vec::new(); tides.len()];
        for (index, agent) in agents.iter().enumerate() {
            let field = agent.field.and_then(|slot| Some((slot, fields.get(slot)?)));
            let Some((slot, field)) = field.filter(|(_, it)| it.solid_mask != 0) else {
                continue;
            };
            let size = field.size_of(agent.size);
            let number: usize = *numbers.entry((slot, size)).or_insert_with(|| {
                tides.push(Tide {
                    owner: store.entities.at(slot),
                    size,
                    cell_size: field.cell_size,
                    rising: None,
                    whole: None,
                    age: 0,
                    idleness: 0,
                });
                followers.push(Vec::new());
                tides.len() - 1
            });
            followers[number].push(index);
        }
        followers
    }
}

impl Tide {
    fn advance(&mut self, chart: &mut Chart, walls: &mut Walls, goal: Vec2, budget: usize) {
        (self.age, self.idleness) = (self.age + 1, 0);
        let is_fresh =
            |it: &Arc<Wave>| it.origin == chart.terms.cell_of(goal) && self.age < STEPS_PER_WAVE;
        if self.rising.is_none() && !self.whole.as_ref().is_some_and(is_fresh) {
            (self.rising, self.age) = (Some(Arc::new(Wave::start(chart, walls, goal))), 0);
        }
        if let Some(wave) = &mut self.rising {
            Arc::make_mut(wave).spread(chart, walls, budget);
            if wave.is_over() {
                self.whole = self.rising.take();
            }
        }
    }
}
