//! What bodies, movers, characters and casts share: who meets whom, and the tools to find out.

mod convex;
mod filter;
mod grid;
mod index;
mod measure;
mod passage;
mod path;
mod ray;
mod sweep;
mod touch;

use rapier2d::math::Pose;
use rapier2d::parry::shape::Shape;

pub(crate) use convex::{Convex, Face, Gap, Separation, rounding, to_local, turn_of};
pub(crate) use filter::{Layers, lands_on, up_of};
pub(crate) use grid::Grid;
pub(crate) use index::{SlotIndex, build_tree, search_tree};
pub(crate) use passage::Passage;
pub(crate) use path::Path;
pub(crate) use ray::{RayHit, cast_ray};
pub use sweep::Hit;
pub(crate) use sweep::{ranked_sweep, sweep};
pub(crate) use touch::{Touch, Touches};

use crate::ComponentRef;

/// What a search by place finds: a collider, or the hit circle of a [`Motion`](crate::Motion).
pub(crate) struct Target<'a> {
    pub component: ComponentRef,
    pub pose: Pose,
    pub shape: &'a dyn Shape,
    pub layers: Layers,
    pub is_sensor: bool,
    pub is_one_way: bool,
    /// Whether an overlap with what it sees is a contact: true of sensors and hit circles.
    pub is_trigger: bool,
}

impl Target<'_> {
    /// Whether an overlap of the two triggers either. A mover without a hit radius has no part in any.
    pub fn triggers_with(&self, other: &Self) -> bool {
        let is_point = |it: &Self| it.shape.as_ball().is_some_and(|ball| ball.radius == 0.0);
        let triggers = |own: &Self, other: &Self| own.is_trigger && own.layers.sees(other.layers);
        (triggers(self, other) || triggers(other, self)) && !is_point(self) && !is_point(other)
    }
}
