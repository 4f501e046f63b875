//! Looks, a few at a time, for what has walked to where there is no ground.

use ferrokit_schedule::chunks::{Cell, Stage};
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::group::Survey;
use super::live;
use super::member::Life;
use super::muster::{Call, Muster};
use super::sleep::{bury_if_gone, freeze, put_away, thaw};
use super::stream::{Ground, Unit};
use crate::loading::gradual::Budget;

const MEMBERS_PER_FRAME: usize = 128;
const ENTITIES_PER_FRAME: usize = 2048;

/// So many are dealt with in a frame whatever the budget, since they fall meanwhile.
const LEAST_PER_FRAME: usize = 16;

#[derive(Default)]
pub(super) struct Patrol {
    last_member: Option<InstanceId>,
    entities_seen: usize,
    /// Those that wait for the next muster.
    strays: Vec<Unit>,
    /// Those, and the ones in the running muster.
    listed: FxHashSet<Unit>,
    muster: Option<Muster>,
}

/// Whether something in a cell needs a closer look. A leaving chunk sees to its own until it is closed.
fn is_suspect(survey: &Survey, unit: Unit, cell: Cell) -> bool {
    let stream = survey.stream;
    if let Some(frozen) = stream.frozen.borrow().get(&unit) {
        return frozen.cell != cell;
    }
    match stream.stage(cell) {
        Some(Stage::Present) => false,
        Some(Stage::Leaving) => stream.closed.borrow().contains(&cell),
        _ => true,
    }
}

impl Patrol {
    pub fn walk(&mut self, survey: &Survey, budget: &mut Budget, msec: f64) {
        let mut count = 0;
        let mut examine = |patrol: &mut Self, unit| {
            patrol.examine(survey, unit);
            count += 1;
            budget.has_room(msec) || count < LEAST_PER_FRAME
        };
        let _ = self
            .due_frozen(survey)
            .into_iter()
            .all(|it| examine(self, it));
        self.walk_members(survey, &mut examine);
        self.walk_entities(survey, &mut examine);
        self.put_strays_away(survey, budget, msec);
    }

    /// Whether something waits to be put to sleep or to go on.
    pub fn has_work(&self, survey: &Survey) -> bool {
        !self.listed.is_empty() || !self.due_frozen(survey).is_empty()
    }

    /// The frozen units whose chunks have come, or are no longer coming.
    fn due_frozen(&self, survey: &Survey) -> Vec<Unit> {
        let frozen = survey.stream.frozen.borrow();
        let due = frozen.iter().filter(|(unit, it)| {
            survey.stream.ground(it.cell) != Ground::Coming && !self.listed.contains(unit)
        });
        due.map(|it| *it.0).collect()
    }

    fn walk_members(&mut self, survey: &Survey, examine: &mut impl FnMut(&mut Self, Unit) -> bool) {
        let members = survey
            .stream
            .members
            .borrow()
            .after(self.last_member, MEMBERS_PER_FRAME);
        let is_last = members.len() < MEMBERS_PER_FRAME;
        for member in members {
            self.last_member = Some(member.id);
            let is_awake =
                !bury_if_gone(survey.stream, &member) && member.life.get() == Life::Awake;
            let Some(node) = live(member.id).filter(|it| is_awake && member.is_mobile(it)) else {
                continue;
            };
            let (unit, cell) = (Unit::Node(member.id), survey.cell_of_member(&member, &node));
            member.seen_in.set(Some(cell));
            let is_in_own = member.under.get() == Some(cell);
            if !is_in_own && is_suspect(survey, unit, cell) && !examine(self, unit) {
                return;
            }
        }
        self.last_member = self.last_member.filter(|_| !is_last);
    }

    fn walk_entities(
        &mut self,
        survey: &Survey,
        examine: &mut impl FnMut(&mut Self, Unit) -> bool,
    ) {
        let Some(habitat) = &survey.habitat else {
            return;
        };
        let entities = habitat.positions(self.entities_seen, ENTITIES_PER_FRAME);
        let is_last = entities.len() < ENTITIES_PER_FRAME;
        for (entity, position) in entities {
            self.entities_seen += 1;
            let unit = Unit::Entity(entity);
            if is_suspect(survey, unit, survey.cell_in_world(position))
                && survey.is_free(entity)
                && !examine(self, unit)
            {
                return;
            }
        }
        if is_last {
            self.entities_seen = 0;
        }
    }

    fn examine(&mut self, survey: &Survey, unit: Unit) {
        let stream = survey.stream;
        let Some(group) = survey.group_of(unit) else {
            return thaw(stream, unit);
        };
        // It has been put under another member, which stops with it or not at all.
        if !group.units.contains(&unit) {
            thaw(stream, unit);
        }
        let is_at_home = group
            .members
            .iter()
            .any(|it| it.under.get() == Some(group.cell));
        let ground = stream.ground(group.cell);
        if group.is_resident || ground == Ground::Firm || is_at_home {
            return group.units.iter().for_each(|it| thaw(stream, *it));
        }
        freeze(survey, &group);
        if ground == Ground::Gone {
            let new = group.units.iter().filter(|it| self.listed.insert(**it));
            self.strays.extend(new);
        }
    }

    fn put_strays_away(&mut self, survey: &Survey, budget: &mut Budget, msec: f64) {
        if self.muster.is_none() && !self.strays.is_empty() {
            self.muster = Some(Muster::of(std::mem::take(&mut self.strays)));
        }
        while let Some(muster) = &mut self.muster {
            match muster.step(survey) {
                Call::Worked => {}
                Call::Batch(batch) => drop(put_away(survey, &batch, None)),
                Call::Done => {
                    self.muster = None;
                    self.listed = self.strays.iter().copied().collect();
                }
            }
            if !budget.has_room(msec) || survey.stream.is_interrupted() {
                return;
            }
        }
    }
}
