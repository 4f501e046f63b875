//! Entities that seek, flee, wander and find their way, with no script.

mod chart;
mod company;
mod drive;
mod field;
mod heading;
mod wave;

use glam::Vec2;

pub(crate) use drive::{lost_seekers, steer_all};
pub use field::FlowField;
pub(crate) use field::{Fields, Waves};

use crate::{ComponentRef, Entity, Result, World};

enumeration! {
    /// Where a steered entity wants to go.
    pub enum SteeringMode {
        /// Straight to its target.
        Seek = "SEEK",
        /// Straight away from its target.
        Flee = "FLEE",
        /// Anywhere, in random curves. With a [member sight_radius], it turns back when it gets that far
        /// from its target.
        Wander = "WANDER",
        /// To its target and round the walls, by the target's [KitFlowField2D]. Where that knows no
        /// way, it goes straight.
        FollowField = "FOLLOW_FIELD",
    }
}

enumeration! {
    /// What a steered entity does while its target is gone or out of sight.
    pub enum TargetLost {
        /// It comes to a stop.
        Stop = "TARGET_LOST_STOP",
        /// Its velocity is left alone, so a homing shot flies straight on.
        KeepGoing = "TARGET_LOST_KEEP_GOING",
        /// It wanders.
        Wander = "TARGET_LOST_WANDER",
        /// It is despawned.
        Despawn = "TARGET_LOST_DESPAWN",
    }
}

component! {
    /// Steers an entity toward or away from a target, alone or in a flock.
    ///
    /// It changes the velocity of the entity's [KitCharacter2D], [KitRigidBody2D] or [KitMotion2D]: the
    /// first of these that the entity has. It also moves a character whose script does not.
    #[class("KitSteering2D")]
    pub struct Steering {
        /// Where it wants to go.
        mode: SteeringMode = SteeringMode::Seek,
        /// The fastest that it wants to go.
        #[field(at_least(0.0), unit("px/s"))]
        max_speed: f32 = 100.0,
        /// Multiplies [member max_speed], for slows that leave the entity's own speed as it is.
        #[field(range(0.0, 1e3))]
        speed_scale: f32 = 1.0,
        /// How fast it can change its velocity. Less makes wider turns. At 0 there is no limit.
        #[field(at_least(0.0), unit("px/s²"))]
        acceleration: f32 = 1000.0,
        /// The entity that it seeks or flees. A step sets it to null once that is despawned.
        target: Option<Entity> = None,
        /// The place that it seeks or flees. While it has a [member target], each step sets it to where
        /// that is.
        #[field(group("Target"), unit("px"))]
        target_position: Vec2 = Vec2::ZERO,
        /// While it has no [member target] in sight, it takes the nearest entity in sight that has a
        /// collider or a [KitMotion2D] in these layers. It looks ten times a second.
        #[field(layers())]
        target_mask: u32 = 0,
        /// A target that is further away is lost, until it comes closer. At 0 it sees any distance.
        #[field(at_least(0.0), unit("px"))]
        sight_radius: f32 = 0.0,
        /// It brakes to come to rest within this distance of its target. At 0 it neither brakes nor
        /// arrives, as a homing shot or a horde.
        #[field(at_least(0.0), unit("px"))]
        arrive_radius: f32 = 8.0,
        /// What it does while its target is gone or out of sight.
        on_target_lost: TargetLost = TargetLost::Stop,
        /// Whether its target was despawned. A new [member target] or [member target_position] turns it
        /// off again.
        target_gone: bool = false,
        /// How strongly it heads the way that its neighbours go. 1 is as strong as its [member mode].
        #[field(group("Flock"), range(0.0, 100.0))]
        alignment: f32 = 0.0,
        /// How strongly it heads for the middle of its neighbours.
        #[field(range(0.0, 100.0))]
        cohesion: f32 = 0.0,
        /// Its neighbours are the steered entities within this distance that have its [member mode] and
        /// its [member target].
        #[field(range(1.0, 1e6), unit("px"))]
        neighbor_radius: f32 = 64.0,

        /// Whether it has had a step, which has set the fields below.
        #[field(internal())]
        is_started: bool = false,
        /// Whether it had arrived at the last step.
        #[field(internal())]
        has_arrived: bool = false,
        /// Whether the last step found its target gone or out of sight.
        #[field(internal())]
        is_lost: bool = false,
        /// Whether a script has moved its character since the last step.
        #[field(internal())]
        was_walked: bool = false,
        /// The `target_position` of the last step.
        #[field(internal())]
        last_target_position: Vec2 = Vec2::ZERO,
        /// The time until it may look for a target again.
        #[field(internal())]
        search_wait: f32 = 0.0,
        /// Its distance from its target when it last got clearly closer, and the time since.
        #[field(internal())]
        closest: f32 = 0.0,
        /// See `closest`.
        #[field(internal())]
        stalled_time: f32 = 0.0,
        /// The state of its random numbers.
        #[field(internal())]
        dice: u32 = 0,
        /// How fast it turns while it wanders.
        #[field(internal())]
        wander_turn: f32 = 0.0,
    }

    impl {
        /// Whether the last step found it within [member arrive_radius] of its target, or touching another
        /// entity that has reached the same target.
        fn is_target_reached() -> bool = is_target_reached;
        /// Whether the last step found its target gone or out of sight.
        fn is_target_lost() -> bool = is_target_lost;
    }
}

impl Steering {
    /// Whether the last step found it at its target, or touching another entity that is. A new
    /// `target_position` is not reached until a step says so.
    pub fn is_target_reached(&self) -> bool {
        self.has_arrived && self.target_position == self.last_target_position
    }

    /// Whether the last step found its target gone or out of sight.
    pub fn is_target_lost(&self) -> bool {
        self.is_lost
    }

    fn sees(&self, from: Vec2, target: Vec2) -> bool {
        self.sight_radius == 0.0
            || from.distance_squared(target) <= self.sight_radius * self.sight_radius
    }
}

fn is_target_reached(world: &mut World, this: ComponentRef) -> Result<bool> {
    Ok(world.get_at::<Steering>(this)?.is_target_reached())
}

fn is_target_lost(world: &mut World, this: ComponentRef) -> Result<bool> {
    Ok(world.get_at::<Steering>(this)?.is_target_lost())
}
