//! Gets a character out of what it was put into, or what has moved into it.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec2;

use super::Character;
use super::surroundings::{Bump, Kind, ONE_WAY_DEPTH, Obstacle, Surroundings};
use crate::Entity;
use crate::collision::Gap;

/// How many overlaps one move gets out of.
const MOST_RECOVERIES: usize = 4;

/// In pixels: a character that is still this deep in something after those is stuck.
const STUCK_DEPTH: f32 = 0.5;

/// How many pieces the way out of the ground may cross.
const MOST_CROSSINGS: usize = 32;

impl Surroundings {
    /// Lifts it onto the one-way platform that has overtaken it from below, if one has.
    pub fn catch_up_with_ledges(&mut self) -> Option<Bump> {
        let catch = |obstacle: &Obstacle| {
            let (up, own) = (obstacle.one_way?, self.own(obstacle));
            let above = up * (obstacle.rise + self.margin);
            let (fraction, gap) =
                own.sweep(self.shift + above, -above, &obstacle.piece, self.margin)?;
            let lift = above * (1.0 - fraction);
            (self.holds(obstacle, self.shift + lift, gap) && lift.length() > self.margin / 4.0)
                .then(|| (lift, self.bump(obstacle, self.shift + lift, gap, 0.0)))
        };
        let risen = self.obstacles.iter().filter(|it| it.rise > 0.0);
        let (lift, bump) = (risen.filter_map(catch))
            .max_by(|a, b| a.0.length_squared().total_cmp(&b.0.length_squared()))?;
        self.push(lift);
        Some(bump)
    }

    /// Whether it is too deep in a one-way collider of an entity to be held by it.
    pub fn is_passing_through(&self, entity: Entity) -> bool {
        let ledges = (self.obstacles.iter())
            .filter(|it| it.one_way.is_some() && it.collider.entity == entity);
        ledges
            .map(|it| self.gap(it))
            .any(|it| it.distance <= -ONE_WAY_DEPTH)
    }

    /// Gets out of what it overlaps, the deepest first. Tells whether it is stuck instead.
    pub fn recover(&mut self, character: &Character) -> bool {
        for _ in 0..MOST_RECOVERIES {
            let Some((_, Gap { distance, normal })) = self.deepest_overlap(character) else {
                return false;
            };
            self.push(normal * (self.margin - distance));
        }
        (self.deepest_overlap(character))
            .is_some_and(|(kind, gap)| kind == Kind::Firm && gap.distance < -STUCK_DEPTH)
    }

    fn deepest_overlap(&self, character: &Character) -> Option<(Kind, Gap)> {
        let overlaps = self.obstacles.iter().filter_map(|obstacle| {
            let gap = self.gap(obstacle);
            let gives_way = match obstacle.kind {
                Kind::Firm => false,
                Kind::Dynamic => !character.is_floor(gap.normal),
                Kind::Character => character.is_on_floor() && character.is_floor(-gap.normal),
            };
            (gap.distance < self.margin * 0.75
                && !gives_way
                && self.holds(obstacle, self.shift, gap))
            .then_some((obstacle.kind, gap))
        });
        overlaps.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
    }

    /// The shortest straight way, up to `reach`, out of ground that is made of many pieces. The
    /// nearest face of one piece may be a seam that leads into the next.
    pub fn way_out(&self, up: Vec2, reach: f32) -> Option<Vec2> {
        let solid =
            || (self.obstacles.iter()).filter(|it| it.one_way.is_none() && it.kind == Kind::Firm);
        let sunk_in: Vec<_> = (solid().map(|it| (it.collider.entity, self.gap(it))))
            .filter(|(_, gap)| gap.distance < 0.0)
            .collect();
        // It may cross only the entities that it is in already, so a crusher sends it through no wall.
        let (ground, walls): (Vec<_>, Vec<_>) = solid().partition(|it| {
            sunk_in
                .iter()
                .any(|(entity, _)| *entity == it.collider.entity)
        });
        let exit = |direction: Vec2| {
            let (far, mut way) = (direction * reach, Vec2::ZERO);
            for _ in 0..MOST_CROSSINGS {
                let is_inside =
                    |it: &&&Obstacle| self.own(it).gap(self.shift + way, &it.piece).distance < 0.0;
                let Some(next) = ground.iter().find(is_inside) else {
                    let blocks = |it: &&Obstacle| {
                        self.own(it)
                            .sweep(self.shift, way, &it.piece, 0.0)
                            .is_some()
                    };
                    return (!walls.iter().any(blocks)).then_some(way);
                };
                let back = self
                    .own(next)
                    .sweep(self.shift + far, -far, &next.piece, self.margin);
                way = far * (1.0 - back.filter(|it| it.0 > 0.0)?.0);
            }
            None
        };
        let up = up.normalize_or(Vec2::NEG_Y);
        let sides = [up, up.perp(), -up.perp(), -up];
        let corners = sides.map(|it| (it + it.perp()) * FRAC_1_SQRT_2);
        let directions =
            (sides.into_iter().chain(corners)).chain(sunk_in.iter().map(|it| it.1.normal));
        (directions.filter_map(exit))
            .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
    }
}
