//! Moves a shape against what a search found.

use glam::Vec2;
use rapier2d::math::Pose;
use rapier2d::parry::query::{self, ShapeCastOptions};
use rapier2d::parry::shape::Shape;

use super::Target;
use crate::ComponentRef;

/// The first thing in a cast's way.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    /// A collider, or the [`Motion`](crate::Motion) whose circle was hit.
    pub collider: ComponentRef,
    /// Where it was touched.
    pub point: Vec2,
    /// The unit vector that points out of it there.
    pub normal: Vec2,
    /// How much of the way was free, from 0 to 1.
    pub fraction: f32,
}

/// Where a shape that moves by `motion` first touches a target.
pub(crate) fn sweep(shape: &dyn Shape, pose: Pose, motion: Vec2, target: &Target) -> Option<Hit> {
    // Parry's cast finds nothing for a shape that stands still, even inside the target.
    if motion.length_squared() < 1e-10 {
        let contact = query::contact(&target.pose, target.shape, &pose, shape, 0.0).ok()??;
        return Some(Hit {
            collider: target.component,
            point: contact.point1,
            normal: contact.normal1,
            fraction: 0.0,
        });
    }
    let options = ShapeCastOptions::with_max_time_of_impact(1.0);
    let hit = query::cast_shapes(
        &target.pose,
        Vec2::ZERO,
        target.shape,
        &pose,
        motion,
        shape,
        options,
    );
    hit.ok().flatten().map(|hit| Hit {
        collider: target.component,
        point: target.pose * hit.witness1,
        normal: target.pose.rotation * hit.normal1,
        fraction: hit.time_of_impact,
    })
}
