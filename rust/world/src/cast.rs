//! Rays, shape casts, overlaps and nearest neighbours.

use std::cell::Cell;

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::shape::SharedShape;
use smallvec::SmallVec;

use crate::collision::{
    Convex, Hit, Path, RayHit, Target, cast_ray, ranked_sweep, rounding, to_local,
};
use crate::declare::Rules;
use crate::physics::build_shape;
use crate::{AnyComponent, Entity, Error, Result, Store, Transform, World};

/// In pixels: a hit is on an inner seam if the same entity is solid this far in front of it.
const SEAM: f32 = 0.05;

/// What a cast may find.
#[derive(Debug, Clone, Copy)]
pub struct Filter<'a> {
    /// Only things in one of these layers. Default: all.
    pub mask: u32,
    /// Whether sensors count. Default: no.
    pub sensors: bool,
    /// Not these entities, nor the colliders that their bodies hold for their children.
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
        Ok(self.first_on_ray(Path::ray(from.into(), to.into()), filter))
    }

    /// Everything on the line between two points, nearest first. Each collider is hit once, where
    /// the ray enters it.
    pub fn raycast_hits(&mut self, from: Vec2, to: Vec2, filter: Filter) -> Result<Vec<Hit>> {
        Rules::NONE.check("from", &from)?;
        Rules::NONE.check("to", &to)?;
        Ok(self.all_on_ray(Path::ray(from.into(), to.into()), filter))
    }

    /// What [`raycast`](Self::raycast) gives for each pair of a start and an end.
    pub fn raycast_batch(
        &mut self,
        froms: &[Vec2],
        tos: &[Vec2],
        filter: Filter,
    ) -> Result<Vec<Option<Hit>>> {
        if froms.len() != tos.len() {
            let expected = format!("as many points as `froms` has, {}", froms.len());
            return Err(Error::bad_value("tos", expected, tos.len()));
        }
        (froms.iter()).try_for_each(|it| Rules::NONE.check("froms", it))?;
        (tos.iter()).try_for_each(|it| Rules::NONE.check("tos", it))?;
        let rays = froms
            .iter()
            .zip(tos)
            .map(|(a, b)| Path::ray((*a).into(), (*b).into()));
        Ok(rays.map(|ray| self.first_on_ray(ray, filter)).collect())
    }

    /// The first thing that a collider meets when it moves from `start` by `motion`. What it
    /// overlaps at the start is hit at fraction 0. What it only slides along is not hit.
    pub fn cast_shape(
        &mut self,
        collider: &dyn AnyComponent,
        start: Transform,
        motion: Vec2,
        filter: Filter,
    ) -> Result<Option<Hit>> {
        Rules::NONE.check("motion", &motion)?;
        let (shape, pose) = probe(collider, start)?;
        let path = Path::of_bounds(&shape.compute_aabb(&pose), motion);
        Ok(self.first_on(path, filter, |target| {
            ranked_sweep(&*shape, pose, motion, target)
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
        Ok(self.gather(filter, shape.compute_aabb(&pose), |target| {
            Convex::shapes_overlap((target.shape, target.pose), (&*shape, pose))
        }))
    }

    /// The entities that cover a point, in spawn order.
    pub fn overlap_point(&mut self, point: Vec2, filter: Filter) -> Result<Vec<Entity>> {
        Rules::NONE.check("point", &point)?;
        Ok(self.covering(point, filter))
    }

    /// The entity whose collider or hit circle is closest to a point, within `radius`, which may
    /// be infinite.
    pub fn nearest(&mut self, point: Vec2, radius: f32, filter: Filter) -> Result<Option<Entity>> {
        Rules::NONE.check("point", &point)?;
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::bad_value("radius", "0 or more", radius));
        }
        let near = |bounds: &Aabb, reach| is_within(bounds, point, reach);
        Ok(self.closest(filter, radius.into(), near, |target, reach| {
            let (least, local) = (&Cell::new(f64::MAX), to_local(&target.pose, point.into()));
            let near = || move |it: &Aabb| is_within(it, local.as_vec2(), least.get().min(reach));
            Convex::pieces_near(target.shape, target.pose, near, |piece| {
                least.set(piece.locate(point.into()).distance.clamp(0.0, least.get()));
            });
            (least.get() < f64::MAX).then(|| (least.get(), target.component.entity))
        }))
    }

    fn first_on_ray(&mut self, ray: Path, filter: Filter) -> Option<Hit> {
        let (found, around_start) = self.trace(ray, filter);
        match around_start.contains(&found?.hit.collider.entity) {
            true => self.all_on_ray(ray, filter).first().copied(),
            false => Some(self.with_open_normal(ray, found?, filter)),
        }
    }

    /// A ray's first hit, and the entities in or on which it starts.
    fn trace(&mut self, ray: Path, filter: Filter) -> (Option<RayHit>, SmallVec<[Entity; 4]>) {
        let mut around_start = SmallVec::new();
        let found = self.first_on(ray, filter, |target| {
            let crossing = cast_ray(&ray, target);
            around_start.extend(crossing.starts_there.then_some(target.component.entity));
            crossing.hit.map(|it| (it.fraction, it))
        });
        (found, around_start)
    }

    fn all_on_ray(&mut self, ray: Path, filter: Filter) -> Vec<Hit> {
        let (mut found, mut around_start) = (Vec::new(), Vec::new());
        let near = |bounds: &Aabb| ray.reaches(bounds, 1.0);
        self.search(filter, near, |store, target| {
            let crossing = cast_ray(&ray, &target);
            around_start.extend(crossing.starts_there.then_some(target.component.entity));
            let hit = crossing.hit.filter(|_| has_size(&target));
            found.extend(hit.map(|it| (it, store.rank(target.component))));
        });
        found.sort_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction).then(a.1.cmp(&b.1)));
        let open = |(found, _)| {
            let hit = self.with_open_normal(ray, found, filter);
            let reach = SEAM + 4.0 * rounding(hit.point.abs().max_element().into()) as f32;
            let (entity, in_front) = (hit.collider.entity, hit.point + hit.normal * reach);
            // From inside a level that is built of many colliders, their seams are no walls.
            (!around_start.contains(&entity) || !self.covering(in_front, filter).contains(&entity))
                .then_some(hit)
        };
        found.into_iter().filter_map(open).collect()
    }

    /// At a corner, a ray may have entered by a side that a neighbour covers. A short ray just
    /// beside it then finds the normal of their common surface.
    fn with_open_normal(&mut self, ray: Path, found: RayHit, filter: Filter) -> Hit {
        let Some(size) = found.corner_size else {
            return found.hit;
        };
        let (point, step) = (
            ray.from + ray.by * found.fraction,
            ray.by.normalize() * size,
        );
        let beside = [step.perp(), -step.perp()].into_iter().find_map(|aside| {
            let short = Path::ray(point + aside - step * 64.0, point + aside + step * 64.0);
            let (hit, around_start) = self.trace(short, filter);
            hit.filter(|_| around_start.is_empty())
        });
        Hit {
            normal: beside.unwrap_or(found).hit.normal,
            ..found.hit
        }
    }

    fn first_on<T>(
        &mut self,
        path: Path,
        filter: Filter,
        mut hit: impl FnMut(&Target) -> Option<(f64, T)>,
    ) -> Option<T> {
        let near = |bounds: &Aabb, reach: f64| path.reaches(bounds, reach.min(1.0) as f32);
        self.closest(filter, f64::MAX, near, |target, _| {
            hit(target).filter(|_| has_size(target))
        })
    }

    /// A point on the seam between two shapes is in both, also if rounding has parted them.
    fn covering(&mut self, point: Vec2, filter: Filter) -> Vec<Entity> {
        let area = Aabb::new(point, point);
        let slack = rounding(point.abs().max_element().into());
        self.gather(filter, area, |target| {
            let mut covers = false;
            Convex::pieces(target.shape, target.pose, &area, &mut |piece| {
                covers |= !piece.is_segment() && piece.locate(point.into()).distance <= slack;
            });
            covers
        })
    }

    fn search(
        &mut self,
        filter: Filter,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(&Store, Target),
    ) {
        let (store, colliders) = (&self.store, self.physics.colliders(&self.store));
        let mut visit = |target: Target| {
            if filter.admits(&target) {
                visit(store, target);
            }
        };
        colliders.search(&near, |target| {
            let body = || {
                colliders
                    .physics
                    .state
                    .body_slot(target.component.entity.slot)
            };
            if filter.exclude.is_empty() || !filter.exclude.contains(&store.entities.at(body())) {
                visit(target);
            }
        });
        (self.movers).search(&self.store, Some(filter.mask), &near, &mut visit);
    }

    /// The result with the least distance up to `reach`. Of equals, the oldest entity wins, since
    /// the order of a search depends on earlier casts.
    fn closest<T>(
        &mut self,
        filter: Filter,
        reach: f64,
        near: impl Fn(&Aabb, f64) -> bool,
        mut measure: impl FnMut(&Target, f64) -> Option<(f64, T)>,
    ) -> Option<T> {
        let reach = Cell::new(reach);
        let mut best = None;
        let near = |bounds: &Aabb| near(bounds, reach.get());
        self.search(filter, near, |store, target| {
            let found = measure(&target, reach.get()).filter(|it| it.0 <= reach.get());
            if let Some((distance, result)) = found {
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
            |bounds| widened(bounds).intersects(&area),
            |_, target| {
                found.extend(test(&target).then_some(target.component.entity));
            },
        );
        found.sort_unstable_by_key(|entity| self.entities.rank(entity.slot));
        found.dedup();
        found
    }
}

/// Bounds are worked out in `f32`, so the shape may reach a little further.
#[inline]
fn widened(bounds: &Aabb) -> Aabb {
    let far = bounds.mins.abs().max(bounds.maxs.abs()).max_element();
    let room = Vec2::splat(2.0 * rounding(far.into()) as f32);
    Aabb::new(bounds.mins - room, bounds.maxs + room)
}

#[inline]
fn is_within(bounds: &Aabb, point: Vec2, reach: f64) -> bool {
    let bounds = widened(bounds);
    let apart = (bounds.mins - point)
        .max(point - bounds.maxs)
        .max(Vec2::ZERO);
    apart.as_dvec2().length() <= reach * 1.0001
}

/// A mover without a hit radius can be found, but is in nothing's way.
fn has_size(target: &Target) -> bool {
    target.shape.as_ball().is_none_or(|ball| ball.radius > 0.0)
}

fn probe(collider: &dyn AnyComponent, place: Transform) -> Result<(SharedShape, Pose)> {
    place.check()?;
    collider.check()?;
    let (shape, local) = build_shape(collider, place.scale)?;
    Ok((shape, place.pose() * local))
}
