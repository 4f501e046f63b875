//! Rays, shape casts, overlaps and nearest neighbours.

use std::cell::Cell;

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::query::{PointQuery, Ray, RayCast};
use rapier2d::parry::shape::SharedShape;

use crate::collision::{Convex, Hit, Target, sweep};
use crate::declare::Rules;
use crate::physics::build_shape;
use crate::{AnyComponent, Entity, Error, Result, Store, Transform, World};

/// What a cast may find.
#[derive(Debug, Clone, Copy)]
pub struct Filter<'a> {
    /// Only things in one of these layers. Default: all.
    pub mask: u32,
    /// Whether sensors count. Default: no.
    pub sensors: bool,
    /// Not these entities.
    pub exclude: &'a [Entity],
}

impl Default for Filter<'_> {
    fn default() -> Self {
        Self {
            mask: u32::MAX,
            sensors: false,
            exclude: &[],
        }
    }
}

impl Filter<'_> {
    fn admits(&self, target: &Target) -> bool {
        target.layers.is_in(self.mask)
            && (self.sensors || !target.is_sensor)
            && !self.exclude.contains(&target.component.entity)
    }
}

impl World {
    /// The first thing on the line between two points. As in Godot, a ray that starts inside a
    /// shape does not hit that shape.
    pub fn raycast(&mut self, from: Vec2, to: Vec2, filter: Filter) -> Result<Option<Hit>> {
        Rules::NONE.check("from", &from)?;
        Rules::NONE.check("to", &to)?;
        let ray = Ray::new(from, to - from);
        let near = |bounds: &Aabb, reach| bounds.intersects_local_ray(&ray, reach);
        Ok(self.closest(filter, 1.0, near, |target| {
            let hit = target
                .shape
                .cast_ray_and_get_normal(&target.pose, &ray, 1.0, true)?;
            let (fraction, normal) = (hit.time_of_impact, hit.normal);
            let hit = Hit {
                collider: target.component,
                point: ray.point_at(fraction),
                normal,
                fraction,
            };
            (fraction > 0.0 && has_size(target)).then_some((fraction, hit))
        }))
    }

    /// The first thing that a collider meets when it moves from `start` by `motion`. What it
    /// overlaps at the start is hit at fraction 0.
    pub fn cast_shape(
        &mut self,
        collider: &dyn AnyComponent,
        start: Transform,
        motion: Vec2,
        filter: Filter,
    ) -> Result<Option<Hit>> {
        Rules::NONE.check("motion", &motion)?;
        let (shape, pose) = probe(collider, start)?;
        let own = shape.compute_aabb(&pose);
        let ray = Ray::new(own.center(), motion);
        let near = |bounds: &Aabb, reach| {
            bounds
                .add_half_extents(own.half_extents())
                .intersects_local_ray(&ray, reach)
        };
        Ok(self.closest(filter, 1.0, near, |target| {
            let hit = sweep(&*shape, pose, motion, target).filter(|_| has_size(target))?;
            Some((hit.fraction, hit))
        }))
    }

    /// The entities that a collider at `place` overlaps, in spawn order.
    pub fn overlap_shape(
        &mut self,
        collider: &dyn AnyComponent,
        place: Transform,
        filter: Filter,
    ) -> Result<Vec<Entity>> {
        let (shape, pose) = probe(collider, place)?;
        let area = shape.compute_aabb(&pose);
        let own = Convex::all(&*shape, pose, &area);
        Ok(self.gather(filter, area, |target| {
            let mut overlaps = false;
            Convex::pieces(target.shape, target.pose, &area, &mut |piece| {
                overlaps = overlaps
                    || own
                        .iter()
                        .any(|it| it.gap(Vec2::ZERO, &piece).distance <= 0.0);
            });
            overlaps
        }))
    }

    /// The entities that cover a point, in spawn order.
    pub fn overlap_point(&mut self, point: Vec2, filter: Filter) -> Result<Vec<Entity>> {
        Rules::NONE.check("point", &point)?;
        Ok(self.gather(filter, Aabb::new(point, point), |target| {
            target.shape.as_polyline().is_none() && target.shape.contains_point(&target.pose, point)
        }))
    }

    /// The entity whose collider or hit circle is closest to a point, within `radius`, which may
    /// be infinite.
    pub fn nearest(&mut self, point: Vec2, radius: f32, filter: Filter) -> Result<Option<Entity>> {
        Rules::NONE.check("point", &point)?;
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::bad_value("radius", "0 or more", radius));
        }
        let near = |bounds: &Aabb, reach| bounds.distance_to_local_point(point, true) <= reach;
        Ok(self.closest(filter, radius, near, |target| {
            // To Parry, all that lies behind a one-sided chain is inside it.
            let is_solid = target.shape.as_polyline().is_none();
            let distance = target
                .shape
                .distance_to_point(&target.pose, point, is_solid)
                .abs();
            Some((distance, target.component.entity))
        }))
    }

    fn search(
        &mut self,
        filter: Filter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&Store, Target),
    ) {
        let mut visit = |target: Target| {
            if filter.admits(&target) {
                visit(&self.store, target);
            }
        };
        (self.physics.colliders(&self.store)).search(&near, &mut visit);
        self.movers.search(&self.store, &near, &mut visit);
    }

    /// The result with the least distance up to `reach`. Of equals, the oldest entity wins, since
    /// the order of a search depends on earlier casts.
    fn closest<T>(
        &mut self,
        filter: Filter,
        reach: f32,
        near: impl Fn(&Aabb, f32) -> bool,
        measure: impl Fn(&Target) -> Option<(f32, T)>,
    ) -> Option<T> {
        let reach = Cell::new(reach);
        let mut best = None;
        // The slack keeps rounding in a bounds test from hiding an equal.
        let near = |bounds: &Aabb| near(bounds, reach.get() * 1.0001 + 1e-4);
        self.search(filter, near, |store, target| {
            if let Some((distance, result)) = measure(&target).filter(|it| it.0 <= reach.get()) {
                let key = (distance, store.rank(target.component));
                if best.as_ref().is_none_or(|(best, _)| key < *best) {
                    reach.set(distance);
                    best = Some((key, result));
                }
            }
        });
        best.map(|(_, result)| result)
    }

    fn gather(
        &mut self,
        filter: Filter,
        area: Aabb,
        test: impl Fn(&Target) -> bool,
    ) -> Vec<Entity> {
        let mut found = Vec::new();
        self.search(
            filter,
            |bounds| bounds.intersects(&area),
            |_, target| {
                found.extend(test(&target).then_some(target.component.entity));
            },
        );
        found.sort_unstable_by_key(|entity| self.entities.rank(entity.slot));
        found.dedup();
        found
    }
}

/// A mover without a hit radius can be found, but is in nothing's way.
fn has_size(target: &Target) -> bool {
    target.shape.as_ball().is_none_or(|ball| ball.radius > 0.0)
}

fn probe(collider: &dyn AnyComponent, place: Transform) -> Result<(SharedShape, Pose)> {
    place.check()?;
    collider.check()?;
    let (shape, local) = build_shape(collider, place.scale)
        .ok_or_else(|| Error::bad_value("shape", "a collider", collider.dyn_class().name))?;
    Ok((shape, place.pose() * local))
}
