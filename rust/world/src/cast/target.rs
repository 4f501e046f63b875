//! Finds what a cast may meet: colliders and hit circles, where they are right now.
//!
//! Rapier's broad phase only learns of a move during a step, and telling it earlier would let a
//! cast change the simulation. So entities that moved since then are searched on the side.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d::parry::query::DefaultQueryDispatcher;
use rapier2d::parry::shape::{Ball, Shape};
use rapier2d::prelude::{self as rapier, QueryFilter};

use super::search_tree;
use crate::entity::Link;
use crate::physics::Tag;
use crate::{ComponentRef, Motion, TypeKey, World};

/// A collider, or the hit circle of a [`Motion`].
pub(crate) struct Target<'a> {
    pub component: ComponentRef,
    pub pose: Pose,
    pub shape: &'a dyn Shape,
    pub layer: u32,
    pub mask: u32,
    pub is_sensor: bool,
    pub is_one_way: bool,
}

impl World {
    /// Call it before each [`search_colliders`](Self::search_colliders).
    pub(crate) fn prepare_colliders(&mut self) {
        let mut stale = std::mem::take(&mut self.physics.stale);
        stale.prepare(|slot| {
            let mut bounds: Option<Aabb> = None;
            self.colliders_of(slot, &mut |target| {
                let own = target.shape.compute_aabb(&target.pose);
                bounds = Some(bounds.map_or(own, |others| others.merged(&own)));
            });
            bounds
        });
        self.physics.stale = stale;
    }

    /// Visits each enabled collider whose bounds pass `near`, and maybe others, in no certain order.
    pub(crate) fn search_colliders(
        &self,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(Target),
    ) {
        let (state, stale) = (&self.physics.state, &self.physics.stale);
        let filter = QueryFilter::default();
        let pipeline = state.broad_phase.as_query_pipeline(
            &DefaultQueryDispatcher,
            &state.bodies,
            &state.colliders,
            filter,
        );
        search_tree(pipeline.bvh, &near, |leaf| {
            if let Some((collider, _)) = state.colliders.get_unknown_gen(leaf)
                && collider.is_enabled()
                && !stale.contains(Tag::of(collider).slot)
            {
                visit(self.target(collider, *collider.position()));
            }
        });
        stale.search(&near, |slot| {
            self.colliders_of(slot, &mut |target| {
                if near(&target.shape.compute_aabb(&target.pose)) {
                    visit(target);
                }
            });
        });
    }

    /// Visits the enabled colliders of the entity in a slot, if there is one.
    pub(crate) fn colliders_of(&self, slot: u32, visit: &mut impl FnMut(Target)) {
        let Some(record) = self.table.occupant(slot) else {
            return;
        };
        let pose = self.table.placements[slot as usize].transform.pose();
        for part in &record.parts {
            if let Link::Collider(handle) = part.link
                && let collider = &self.physics.state.colliders[handle]
                && let Some(local) = collider
                    .position_wrt_parent()
                    .filter(|_| collider.is_enabled())
            {
                visit(self.target(collider, pose * *local));
            }
        }
    }

    fn target<'a>(&self, collider: &'a rapier::Collider, pose: Pose) -> Target<'a> {
        let Tag {
            slot,
            serial,
            one_way,
            ..
        } = Tag::of(collider);
        Target {
            component: ComponentRef {
                entity: self.table.entity(slot),
                serial,
            },
            pose,
            shape: collider.shape(),
            layer: collider.collision_groups().memberships.bits(),
            mask: collider.collision_groups().filter.bits(),
            is_sensor: collider.is_sensor(),
            is_one_way: one_way,
        }
    }

    /// Call it before each [`search_movers`](Self::search_movers).
    pub(super) fn prepare_movers(&mut self) {
        let mut index = std::mem::take(&mut self.crowd.index);
        if !std::mem::replace(&mut self.crowd.is_indexed, true) {
            index.clear();
            self.table
                .members(TypeKey::of::<Motion>())
                .for_each(|member| index.touch(member.slot));
        }
        let motions = self.ecs.view::<&Motion>();
        index.prepare(|slot| {
            Some(self.circle_bounds(slot, motions.get(self.table.occupant(slot)?.row)?))
        });
        drop(motions);
        self.crowd.index = index;
    }

    /// Like [`search_colliders`](Self::search_colliders), for hit circles. One without a radius is
    /// a point.
    pub(super) fn search_movers(
        &self,
        near: impl Fn(&Aabb) -> bool,
        mut visit: impl FnMut(Target),
    ) {
        if self.crowd.index.members().is_empty() {
            return;
        }
        let motions = self.ecs.view::<&Motion>();
        self.crowd.index.search(&near, |slot| {
            if let Some(motion) = self
                .table
                .occupant(slot)
                .and_then(|record| motions.get(record.row))
                && near(&self.circle_bounds(slot, motion))
            {
                visit(Target {
                    component: self.motion_of(slot),
                    pose: Pose::from_translation(
                        self.table.placements[slot as usize].transform.position,
                    ),
                    shape: &Ball::new(motion.hit_radius),
                    layer: motion.collision_layer,
                    mask: motion.collision_mask,
                    is_sensor: false,
                    is_one_way: false,
                });
            }
        });
    }

    fn circle_bounds(&self, slot: u32, motion: &Motion) -> Aabb {
        let centre = self.table.placements[slot as usize].transform.position;
        Aabb::from_half_extents(centre, Vec2::splat(motion.hit_radius))
    }
}
