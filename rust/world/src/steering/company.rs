//! What steered entities make of each other: who has arrived, who is in the way, and who flocks.

use glam::{IVec2, Vec2};
use rapier2d::parry::bounding_volume::Aabb;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Steering;
use super::drive::{Agent, Errand};
use crate::Store;
use crate::collision::Grid;

/// Two entities touch from this share of the distance that they keep. Separation only ever gets
/// close to that distance.
const TOUCHING: f32 = 1.1;

/// An entity starts to slow down when one ahead is within the first share of that distance, and
/// stops at the second. Otherwise the back of a horde would squeeze its front into a point.
const CROWDED: (f32, f32) = (0.9, 0.6);

/// A flock's members heed only this many in each cell, however dense it is.
const MOST_HEEDED: usize = 12;

/// How much wider a disc of circles that have gathered is than one with their area alone.
const LOOSE_PACKING: f32 = 1.3;

/// How one stands to the group at its goal.
pub(super) enum Standing {
    Apart,
    /// It touches the group, but far out. Were it to stop at once, the group would rest in long lines.
    AtTheBack,
    Arrived,
}

/// How those that approach one goal stand to each other.
pub(super) struct Company {
    /// For each in a group that has arrived, how far from its goal that group would reach as a disc.
    reaches: Vec<Option<f32>>,
    /// The distance to the closest one ahead of each, as a share of the distance that they keep.
    gaps: Vec<f32>,
}

impl Company {
    pub fn of(agents: &[Agent]) -> Self {
        let mut company = Self {
            reaches: vec![None; agents.len()],
            gaps: vec![1.0; agents.len()],
        };
        let takes_part =
            |it: &usize| agents[*it].errand == Errand::Approach && agents[*it].personal_space > 0.0;
        let members = Vec::from_iter((0..agents.len()).filter(takes_part));
        let bounds = |it: &Agent| {
            Aabb::from_half_extents(it.position, Vec2::splat(it.personal_space * TOUCHING))
        };
        let mut grid = Grid::new(
            members
                .iter()
                .map(|it| (agents[*it].layers, bounds(&agents[*it]))),
        );
        // A pile is about to be spread out.
        grid.take_piles();

        let has_arrivals = members.iter().any(|it| agents[*it].is_there);
        let mut groups = Groups::new(if has_arrivals { agents.len() } else { 0 });
        let meet = |first: usize, second: usize| {
            let (i, j) = (members[first], members[second]);
            let (a, b) = (&agents[i], &agents[j]);
            let gap = a.position.distance(b.position) / (a.personal_space + b.personal_space);
            if gap > TOUCHING || a.goal != b.goal {
                return;
            }
            let behind = if (a.distance, i) > (b.distance, j) {
                i
            } else {
                j
            };
            company.gaps[behind] = company.gaps[behind].min(gap);
            if has_arrivals {
                groups.join(i, j);
            }
        };
        grid.pairs(|a, b| a.sees(b) || b.sees(a), meet);

        if has_arrivals {
            let mut totals = vec![(false, 0.0); agents.len()];
            for index in &members {
                let (agent, total) = (&agents[*index], &mut totals[groups.leader(*index)]);
                *total = (
                    total.0 | agent.is_there,
                    total.1 + agent.personal_space.powi(2),
                );
            }
            for index in members {
                let (has_arrived, area) = totals[groups.leader(index)];
                company.reaches[index] = has_arrived.then(|| f32::sqrt(area) * LOOSE_PACKING);
            }
        }
        company
    }

    #[inline]
    pub fn standing(&self, index: usize, agent: &Agent, arrive_radius: f32) -> Standing {
        match self.reaches[index] {
            _ if agent.is_there => Standing::Arrived,
            Some(reach) if agent.distance <= arrive_radius + reach => Standing::Arrived,
            Some(_) => Standing::AtTheBack,
            None => Standing::Apart,
        }
    }

    /// The share of its speed at which those ahead let one go.
    #[inline]
    pub fn room_ahead(&self, index: usize) -> f32 {
        ((self.gaps[index] - CROWDED.1) / (CROWDED.0 - CROWDED.1)).clamp(0.0, 1.0)
    }
}

/// Sets that can be joined: each member names another of its set, and the leader names itself.
struct Groups(Vec<u32>);

impl Groups {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    #[inline]
    fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] as usize != member {
            self.0[member] = self.0[self.0[member] as usize];
            member = self.0[member] as usize;
        }
        member
    }

    #[inline]
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}

/// How its neighbours pull on the heading of each agent, or nothing if none flocks.
pub(super) fn flocks(store: &Store, agents: &[Agent]) -> Vec<Vec2> {
    let steerings = store.columns.view::<Steering>();
    let flocks = |it: &Steering| it.alignment > 0.0 || it.cohesion > 0.0;
    if !steerings.iter().any(|(_, it)| flocks(it)) {
        return Vec::new();
    }
    let steering = |it: &Agent| steerings.get(it.slot).expect("it is steered");
    let flock_of = |it: &Agent| (steering(it).mode as u8, it.target);
    // A flock's cells are as large as the furthest that any of its members looks.
    let mut cell_sizes = FxHashMap::<_, f32>::default();
    for agent in agents.iter().filter(|it| flocks(steering(it))) {
        let size = cell_sizes.entry(flock_of(agent)).or_default();
        *size = size.max(steering(agent).neighbor_radius);
    }
    let cell_of = |it: &Agent| {
        Some(
            (it.position / *cell_sizes.get(&flock_of(it))?)
                .floor()
                .as_ivec2(),
        )
    };
    let mut cells = FxHashMap::<_, SmallVec<[(u32, Vec2, Vec2); 4]>>::default();
    for agent in agents {
        let members = cell_of(agent).map(|cell| cells.entry((flock_of(agent), cell)).or_default());
        if let Some(members) = members.filter(|it| it.len() < MOST_HEEDED) {
            members.push((
                agent.slot,
                agent.position,
                agent.velocity.normalize_or_zero(),
            ));
        }
    }

    let pull = |agent: &Agent| {
        let own = Some(steering(agent)).filter(|it| flocks(it))?;
        let (flock, cell, radius) = (flock_of(agent), cell_of(agent)?, own.neighbor_radius);
        let around = (-1..=1).flat_map(|y| (-1..=1).map(move |x| cell + IVec2::new(x, y)));
        let (mut count, mut offsets, mut headings) = (0.0, Vec2::ZERO, Vec2::ZERO);
        for (slot, position, heading) in around.filter_map(|it| cells.get(&(flock, it))).flatten() {
            let offset = *position - agent.position;
            if *slot != agent.slot && offset.length_squared() <= radius * radius {
                (count, offsets, headings) = (count + 1.0, offsets + offset, headings + *heading);
            }
        }
        (count > 0.0).then(|| (headings * own.alignment + offsets / radius * own.cohesion) / count)
    };
    agents
        .iter()
        .map(|it| pull(it).unwrap_or_default())
        .collect()
}
