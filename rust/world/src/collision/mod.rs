//! What bodies, movers, characters and casts share: who meets whom, and the tools to find out.

mod convex;
mod filter;
mod index;
mod sweep;

use rapier2d::math::Pose;
use rapier2d::parry::shape::Shape;

pub(crate) use convex::{Convex, Gap};
pub(crate) use filter::{Layers, lands_on, up_of};
pub(crate) use index::{SlotIndex, search_tree};
pub use sweep::Hit;
pub(crate) use sweep::sweep;

use crate::ComponentRef;

/// What a search by place finds: a collider, or the hit circle of a [`Motion`](crate::Motion).
pub(crate) struct Target<'a> {
    pub component: ComponentRef,
    pub pose: Pose,
    pub shape: &'a dyn Shape,
    pub layers: Layers,
    pub is_sensor: bool,
    pub is_one_way: bool,
}
