//! The way of one mover through a step in which it may meet a wall.

use glam::{DVec2, Vec2};

use super::ways::Ways;
use super::{Motion, SolidResponse};
use crate::physics::Physics;
use crate::walls::{Bump, Obstacles, Walls};
use crate::{ComponentRef, Store, Transform};

/// A mover that meets more walls in one step stays at the last.
const MOST_BUMPS: usize = 32;

pub(super) struct Flight {
    pub slot: u32,
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f32,
    pub mask: u32,
    response: SolidResponse,
    /// Whether a wall has despawned it.
    pub has_ended: bool,
}

impl Flight {
    #[inline]
    pub fn new(slot: u32, transform: &Transform, motion: &Motion) -> Self {
        Self {
            slot,
            position: transform.position,
            velocity: motion.velocity,
            radius: transform.scaled(motion.hit_radius),
            mask: motion.solid_mask,
            response: motion.on_solid,
            has_ended: false,
        }
    }

    /// Moves it among the walls as they stand at the start of the step.
    pub fn fly(&mut self, store: &Store, physics: &Physics, walls: &mut Walls, ways: &mut Ways) {
        let is_older = |a: ComponentRef, b: ComponentRef| store.rank(a) < store.rank(b);
        let mut obstacles = self.obstacles(physics, walls).ordered_by(&is_older);
        let (start, delta) = (self.position, physics.delta());
        let (mut place, mut by) = (start.as_dvec2(), (self.velocity * delta).as_dvec2());
        let mut next = obstacles.cast(place, by, self.radius);
        if obstacles.is_cramped() {
            let Some(free) = self.get_free(&mut obstacles, store, ways) else {
                return;
            };
            if free != place {
                ways.jump(self.slot, free.as_vec2());
                (place, next) = (free, obstacles.cast(free, by, self.radius));
            }
        }
        if next.is_none() {
            // The very sum that a mover far from any wall gets.
            self.position = place.as_vec2() + self.velocity * delta;
            return;
        }

        let (mut left, mut last_normal) = (1.0, DVec2::ZERO);
        for _ in 0..MOST_BUMPS {
            let Some(bump) = next else {
                place += by;
                break;
            };
            place += by * bump.fraction;
            left *= 1.0 - bump.fraction;
            let (centre, normal) = (place.as_vec2(), bump.normal.as_vec2());
            let point = centre - normal * self.radius;
            let wall = wall_velocity(store, physics, &bump, point);
            let time = (1.0 - left) as f32;
            ways.bend(self.slot, time, centre, self.velocity);
            ways.bump(
                store,
                self.slot,
                time,
                bump.collider,
                (point, normal),
                self.velocity - wall,
            );
            self.respond(normal, wall);

            by = match self.response {
                SolidResponse::Despawn => break,
                SolidResponse::Slide => by * (1.0 - bump.fraction),
                SolidResponse::Bounce => (self.velocity * delta).as_dvec2() * left,
            };
            by -= bump.normal * by.dot(bump.normal).min(0.0);
            let is_cornered = bump.fraction == 0.0 && by.dot(last_normal) < -1e-9;
            if is_cornered && self.response == SolidResponse::Slide {
                self.velocity = Vec2::ZERO;
                break;
            }
            last_normal = bump.normal;
            next = obstacles.cast(place, by, self.radius);
        }
        self.position = place.as_vec2();
    }

    /// The walls that stop it.
    #[inline]
    pub fn obstacles<'a>(&self, physics: &Physics, walls: &'a mut Walls) -> Obstacles<'a> {
        walls.obstacles(self.mask, physics.state.body_slot(self.slot))
    }

    /// Does what it does at a wall with this normal and this velocity.
    pub fn respond(&mut self, normal: Vec2, wall: Vec2) {
        let (own, wall) = (self.velocity.dot(normal), wall.dot(normal));
        match self.response {
            // A wall that comes toward it pushes it along, but gives it no speed to keep.
            SolidResponse::Slide => self.velocity += normal * (wall.min(0.0) - own).max(0.0),
            SolidResponse::Bounce => self.velocity += normal * 2.0 * (wall - own).max(0.0),
            SolidResponse::Despawn => self.has_ended = true,
        }
    }

    /// Where it starts once it is out of the walls in which it was put, if it gets out.
    fn get_free(
        &mut self,
        obstacles: &mut Obstacles,
        store: &Store,
        ways: &mut Ways,
    ) -> Option<DVec2> {
        let mut place = self.position.as_dvec2();
        if let Some(wall) = obstacles.around(place) {
            if self.response == SolidResponse::Despawn {
                let meeting = (self.position, wall.normal.as_vec2());
                ways.bump(store, self.slot, 0.0, wall.collider, meeting, self.velocity);
                self.has_ended = true;
                return None;
            }
            place = obstacles.escape(place, self.radius)?;
        }
        Some(obstacles.settle(place, self.radius))
    }
}

fn wall_velocity(store: &Store, physics: &Physics, bump: &Bump, point: Vec2) -> Vec2 {
    if bump.is_fixed {
        return Vec2::ZERO;
    }
    match store.columns.view::<Motion>().get(bump.owner) {
        Some(motion) => motion.velocity,
        None => physics.velocity_at(store, bump.collider.entity.slot, point),
    }
}
