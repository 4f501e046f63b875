//! How far each cell of a flow field is from its entity, and which way a follower goes from there.
//!
//! The distances spread from the entity like a wave, nearest first, by the fast marching method. Unlike
//! steps from cell to cell, it gives nearly straight ways at any angle.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{IVec2, Vec2};
use serde::{Deserialize, Serialize};

use super::chart::{Chart, Room, Site};
use super::drive::Agent;
use crate::walls::Walls;

/// A large follower may not fit next to an entity that stands at a wall. The wave then starts up to this
/// many cells away.
const FURTHEST_START: i32 = 8;

const UNREACHED: f32 = f32::INFINITY;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Wave {
    /// The cell that the entity was in when it started.
    pub origin: IVec2,
    /// It covers the cells up to this far from there, along each axis.
    reach: i32,
    /// In cells, row by row. Those up to `front` are final.
    distances: Vec<f32>,
    front: f32,
    /// The cells that it is about to pass: the bits of each one's distance above its index. The order of
    /// these numbers is total, so it does not matter how the heap is laid out.
    queue: BinaryHeap<Reverse<u64>>,
}

/// Which way a follower goes, and how far it has to go in all, in pixels.
pub(super) struct Course {
    /// `None` once it can go straight to the entity.
    pub direction: Option<Vec2>,
    pub distance: f32,
}

impl Wave {
    pub fn start(chart: &mut Chart, walls: &mut Walls, goal: Vec2) -> Self {
        let terms = chart.terms;
        let mut wave = Self {
            origin: terms.cell_of(goal),
            reach: terms.side / 2,
            distances: vec![UNREACHED; (terms.side * terms.side) as usize],
            front: -1.0,
            queue: BinaryHeap::new(),
        };
        let around = ((terms.radius / terms.cell_size) as i32 + 2).min(FURTHEST_START);
        for offset in square(around) {
            let cell = wave.origin + offset;
            let site = chart.site(walls, cell);
            if let Some(index) = wave.index(cell)
                && site.room != Room::None
                && is_visible(chart, walls, site.anchor, goal)
            {
                wave.lower(index, site.anchor.distance(goal) / terms.cell_size);
            }
        }
        wave
    }

    pub fn is_over(&self) -> bool {
        self.queue.is_empty()
    }

    /// Passes up to this many more cells.
    pub fn spread(&mut self, chart: &mut Chart, walls: &mut Walls, mut budget: usize) {
        let side = 2 * self.reach + 1;
        while budget > 0
            && let Some(Reverse(next)) = self.queue.pop()
        {
            let (distance, index) = (f32::from_bits((next >> 32) as u32), next as u32 as usize);
            if distance > self.distances[index] {
                continue;
            }
            (self.front, budget) = (distance, budget - 1);
            let cell =
                self.origin - self.reach + IVec2::new(index as i32 % side, index as i32 / side);
            for (axis, sign) in [(0, -1), (0, 1), (1, -1), (1, 1)] {
                let neighbour = cell + IVec2::AXES[axis] * sign;
                if let Some(index) = self.index(neighbour)
                    && self.distances[index] > distance
                    && chart.leads(walls, cell, axis, sign)
                {
                    // The wave may come to it at a slant, between this cell and one on the other axis.
                    let beside =
                        self.downhill(chart, walls, neighbour, 1 - axis, distance.next_up());
                    let lead = beside.map_or(1.0, |(_, other)| (distance - other).min(1.0));
                    let slanted = distance + ((2.0 - lead * lead).sqrt() - lead) / 2.0;
                    let new = if lead < 1.0 { slanted } else { distance + 1.0 };
                    self.lower(index, new.max(distance.next_up()));
                }
            }
        }
        if self.is_over() {
            self.queue = BinaryHeap::new();
        }
    }

    /// The course of a follower, if the wave has passed where it is.
    #[inline]
    pub fn course(&self, chart: &mut Chart, walls: &mut Walls, follower: &Agent) -> Option<Course> {
        let place = follower.position;
        let cell = chart.terms.cell_of(place);
        self.index(cell)?;
        let site = chart.site(walls, cell);
        let own = self.passed(cell).filter(|_| site.room != Room::None);
        own.and_then(|it| self.course_from(chart, walls, follower, (cell, site), it))
            .or_else(|| self.course_to_neighbour(chart, walls, place, cell))
    }

    #[inline]
    fn course_from(
        &self,
        chart: &mut Chart,
        walls: &mut Walls,
        follower: &Agent,
        (cell, site): (IVec2, Site),
        own: f32,
    ) -> Option<Course> {
        let (place, terms) = (follower.position, chart.terms);
        let (mut slope, mut aim, mut steepest) = (Vec2::ZERO, Vec2::ZERO, (0.0, site.anchor));
        for axis in 0..2 {
            if let Some((sign, distance)) = self.downhill(chart, walls, cell, axis, own) {
                let (fall, next) = (own - distance, cell + IVec2::AXES[axis] * sign);
                slope[axis] = fall * sign as f32;
                if site.room == Room::Tight {
                    let anchor = chart.site(walls, next).anchor;
                    aim += (anchor - place) * fall;
                    steepest = if fall > steepest.0 {
                        (fall, anchor)
                    } else {
                        steepest
                    };
                }
            }
        }
        let (size, radius) = (terms.cell_size, terms.radius);
        let course = |direction: Option<Vec2>| Course {
            direction,
            distance: own * size - direction.unwrap_or_default().dot(place - site.anchor),
        };
        let is_at_start = own <= radius / size + 1.5;
        if site.room == Room::Open {
            return Some(course(slope.try_normalize().filter(|_| !is_at_start)));
        }
        if slope == Vec2::ZERO {
            return is_visible(chart, walls, place, site.anchor).then(|| course(None));
        }
        // A corner that it only clips, it slides round.
        let ways = [aim / slope.abs().element_sum(), steepest.1 - place];
        let mut is_free = |way: Vec2, radius| {
            walls.is_clear(follower.slot, [place, place + way], radius, terms.mask)
                || (terms.level(walls).cast(place.into(), way.into(), radius)).is_none()
        };
        let way = ways.into_iter().find(|it| is_free(*it, radius / 2.0));
        let way = way.or_else(|| Some(site.anchor - place).filter(|it| is_free(*it, 0.0)))?;
        Some(course(Some(
            way.try_normalize().or(ways[1].try_normalize())?,
        )))
    }

    /// For a follower in a cell that has no room for its size, or on the far side of a wall that
    /// divides the cell.
    #[inline(never)]
    fn course_to_neighbour(
        &self,
        chart: &mut Chart,
        walls: &mut Walls,
        place: Vec2,
        cell: IVec2,
    ) -> Option<Course> {
        let mut best: Option<Course> = None;
        for neighbour in square(1).map(|it| cell + it) {
            let Some(distance) = self.passed(neighbour) else {
                continue;
            };
            let site = chart.site(walls, neighbour);
            let distance = distance * chart.terms.cell_size + site.anchor.distance(place);
            if site.room != Room::None
                && best.as_ref().is_none_or(|it| distance < it.distance)
                && is_visible(chart, walls, place, site.anchor)
            {
                let direction = (site.anchor - place).try_normalize();
                best = Some(Course {
                    direction,
                    distance,
                });
            }
        }
        best
    }

    /// Which way along an axis a follower gets to the nearer neighbour, of those nearer than `limit`.
    #[inline(always)]
    fn downhill(
        &self,
        chart: &mut Chart,
        walls: &mut Walls,
        cell: IVec2,
        axis: usize,
        limit: f32,
    ) -> Option<(i32, f32)> {
        let mut best = (0, limit);
        for sign in [-1, 1] {
            let index = self.index(cell + IVec2::AXES[axis] * sign);
            let distance = index.map_or(UNREACHED, |it| self.distances[it]);
            if distance < best.1 && chart.leads(walls, cell, axis, sign) {
                best = (sign, distance);
            }
        }
        (best.0 != 0).then_some(best)
    }

    #[inline]
    fn passed(&self, cell: IVec2) -> Option<f32> {
        Some(self.distances[self.index(cell)?]).filter(|it| *it <= self.front)
    }

    #[inline]
    fn lower(&mut self, index: usize, distance: f32) {
        if distance < self.distances[index] {
            self.distances[index] = distance;
            (self.queue).push(Reverse(u64::from(distance.to_bits()) << 32 | index as u64));
        }
    }

    #[inline(always)]
    fn index(&self, cell: IVec2) -> Option<usize> {
        let side = 2 * self.reach as u32 + 1;
        let offset = cell.wrapping_sub(self.origin - self.reach).as_uvec2();
        (offset.max_element() < side).then(|| (offset.y * side + offset.x) as usize)
    }
}

/// The offsets of the cells up to `reach` away along each axis.
fn square(reach: i32) -> impl Iterator<Item = IVec2> {
    (-reach..=reach).flat_map(move |y| (-reach..=reach).map(move |x| IVec2::new(x, y)))
}

fn is_visible(chart: &Chart, walls: &mut Walls, from: Vec2, to: Vec2) -> bool {
    let mut level = chart.terms.level(walls);
    level.cast(from.into(), (to - from).into(), 0.0).is_none()
}
