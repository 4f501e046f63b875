//! Characters: entities that a script walks through the world.
//!
//! Rapier's `KinematicCharacterController` does not fit. It sees colliders only where the last step
//! left them, knows nothing of one-way platforms, and tells no wall from a ceiling.

mod collisions;
mod platform;
mod recovery;
mod slide;
mod surroundings;
pub(crate) mod walk;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI};

use glam::Vec2;
use rapier2d::math::Rotation;

pub use collisions::SlideCollision;
pub(crate) use collisions::{LastMoves, SlideCollisions, push_bodies};
pub(crate) use platform::{carry_all, drop_riders, follow_parent, keep_footing, lead_all};

use crate::{ComponentRef, Entity, Result, World};

enumeration! {
    /// Whether a character knows up from down.
    pub enum MotionMode {
        /// For a side view: what it meets is a floor, a wall or a ceiling.
        Grounded = "MOTION_MODE_GROUNDED",
        /// For a view from above: everything that it meets is a wall.
        Floating = "MOTION_MODE_FLOATING",
    }
}

enumeration! {
    /// What a character keeps of a moving platform's velocity when it leaves it.
    pub enum PlatformOnLeave {
        /// All of it.
        AddVelocity = "PLATFORM_ON_LEAVE_ADD_VELOCITY",
        /// All but what points down, so that a jump off a sinking platform keeps its height.
        AddUpwardVelocity = "PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY",
        /// None of it.
        DoNothing = "PLATFORM_ON_LEAVE_DO_NOTHING",
    }
}

component! {
    /// Walks an entity along floors and walls, like a [CharacterBody2D].
    ///
    /// Set [member velocity], gravity included, and call [method move_and_slide] once a step. Its
    /// shape comes from the entity's colliders, and it needs no [KitRigidBody2D]. Whatever it stands
    /// on carries it.
    #[class("KitCharacter2D")]
    pub struct Character {
        /// How [method move_and_slide] moves it. Unless it is floating, that call takes out what runs
        /// into an obstacle.
        #[field(unit("px/s"))]
        velocity: Vec2 = Vec2::ZERO,
        /// Whether it knows floors and ceilings, or only walls.
        motion_mode: MotionMode = MotionMode::Grounded,
        /// Where floors face. With a zero vector, everything is a wall.
        up_direction: Vec2 = Vec2::NEG_Y,
        /// Lets it glide along a slanted ceiling. Otherwise any ceiling ends its rise.
        slide_on_ceiling: bool = true,
        /// A floating character does not slide along a wall that it meets closer to head-on than this.
        #[field(range(0.0, PI), angle())]
        wall_min_slide_angle: f32 = PI / 12.0,
        /// How hard it pushes the dynamic bodies that it walks into, until they are as fast as it is.
        /// On a floor, a crate of 1 kg needs about 500 to start sliding. At 0 it pushes nothing.
        #[field(at_least(0.0), unit("kg·px/s²"))]
        push_force: f32 = 0.0,
        /// Keeps gravity from sliding it down a floor.
        #[field(group("Floor"))]
        floor_stop_on_slope: bool = true,
        /// Gives it the same speed along a slope as on level ground. Otherwise it is slower uphill
        /// and faster downhill.
        floor_constant_speed: bool = false,
        /// The steepest slope that is still a floor.
        #[field(range(0.0, FRAC_PI_2), angle())]
        floor_max_angle: f32 = FRAC_PI_4,
        /// The deepest step down that it takes without leaving the floor. Unless this is 0, it also
        /// follows slopes at any speed.
        #[field(range(0.0, 1e4), unit("px"))]
        floor_snap_length: f32 = 1.0,
        /// What it keeps of a moving platform's velocity when it leaves it.
        #[field(group("Moving Platform"))]
        platform_on_leave: PlatformOnLeave = PlatformOnLeave::AddVelocity,
        /// How many surfaces one move may slide along.
        #[field(group("Collision"), range(1.0, 64.0))]
        max_slides: i32 = 4,
        /// The gap that it keeps to everything, so that rounding cannot make it catch on a seam.
        #[field(range(0.01, 256.0), unit("px"))]
        safe_margin: f32 = 0.08,

        /// Zero while it is on no floor, like the two below.
        #[field(internal())]
        floor_normal: Vec2 = Vec2::ZERO,
        /// Of the wall that the last move met.
        #[field(internal())]
        wall_normal: Vec2 = Vec2::ZERO,
        /// Of the ceiling that the last move met.
        #[field(internal())]
        ceiling_normal: Vec2 = Vec2::ZERO,
        /// What carries it: its floor, or the platform that it is dropping through.
        #[field(internal())]
        floor: Option<Entity> = None,
        /// The wall that the last move met.
        #[field(internal())]
        wall: Option<Entity> = None,
        /// The ceiling that the last move met.
        #[field(internal())]
        ceiling: Option<Entity> = None,
        /// Where the floor was when the character last kept up with it.
        #[field(internal())]
        floor_position: Vec2 = Vec2::ZERO,
        /// How the floor was turned then.
        #[field(internal())]
        floor_rotation: f32 = 0.0,
        /// How fast the surface of its floor runs under it, as a conveyor's does.
        #[field(internal())]
        floor_velocity: Vec2 = Vec2::ZERO,
        /// How far the floor has carried it during this step.
        #[field(internal())]
        carried: Vec2 = Vec2::ZERO,
        /// How fast the floor carried it during the last step.
        #[field(internal())]
        platform_velocity: Vec2 = Vec2::ZERO,
        /// How fast the last move really was.
        #[field(internal())]
        real_velocity: Vec2 = Vec2::ZERO,
    }

    impl {
        /// Moves by [member velocity] for the length of one step, sliding along what is in the way.
        /// Tells whether it met anything.
        fn move_and_slide() -> bool = move_and_slide;
        /// Moves by `motion` until something is in the way, and gives that entity, or null. With
        /// `test_only` it stays where it is.
        fn move_and_collide(motion: Vec2, test_only: bool = false) -> Option<Entity> = move_and_collide;
        /// Puts it on a floor within [member floor_snap_length], also while it is rising.
        fn apply_floor_snap() = apply_floor_snap;
        /// Whether the last [method move_and_slide] found a floor under it.
        fn is_on_floor() -> bool = is_on_floor;
        /// Whether the last [method move_and_slide] ran into a wall.
        fn is_on_wall() -> bool = is_on_wall;
        /// Whether the last [method move_and_slide] ran into a ceiling.
        fn is_on_ceiling() -> bool = is_on_ceiling;
        /// Whether it is on a wall, but on no floor or ceiling: the moment for a wall jump.
        fn is_on_wall_only() -> bool = is_on_wall_only;
        /// The unit vector that points out of the floor, or zero.
        fn get_floor_normal() -> Vec2 = floor_normal;
        /// The unit vector that points out of the wall, or zero.
        fn get_wall_normal() -> Vec2 = wall_normal;
        /// How steep the floor is, in radians from 0 up.
        fn get_floor_angle() -> f32 = floor_angle;
        /// The entity that it stands on, or null.
        fn get_floor_entity() -> Option<Entity> = floor_entity;
        /// The entity that it ran into as a wall, or null.
        fn get_wall_entity() -> Option<Entity> = wall_entity;
        /// The entity that it ran into as a ceiling, or null.
        fn get_ceiling_entity() -> Option<Entity> = ceiling_entity;
        /// How often the last [method move_and_slide] ran into something.
        fn get_slide_collision_count() -> i32 = slide_collision_count;
        /// How fast its floor carried it during the last step.
        fn get_platform_velocity() -> Vec2 = platform_velocity;
        /// How fast the last [method move_and_slide] really moved it, with slopes and its platform.
        fn get_real_velocity() -> Vec2 = real_velocity;
    }
}

impl Character {
    /// Whether its last move found a floor under it.
    pub fn is_on_floor(&self) -> bool {
        self.floor_normal != Vec2::ZERO
    }

    /// Whether its last move ran into a wall.
    pub fn is_on_wall(&self) -> bool {
        self.wall_normal != Vec2::ZERO
    }

    /// Whether its last move ran into a ceiling.
    pub fn is_on_ceiling(&self) -> bool {
        self.ceiling_normal != Vec2::ZERO
    }

    /// A unit vector, or zero when it knows no floors.
    fn up(&self) -> Vec2 {
        match self.motion_mode {
            MotionMode::Grounded => self.up_direction.normalize_or_zero(),
            MotionMode::Floating => Vec2::ZERO,
        }
    }
}

/// Declares the methods that only read the component.
macro_rules! getters {
    ($($name:ident($world:pat, $it:ident) -> $type:ty = $value:expr;)*) => {$(
        fn $name(world: &mut World, this: ComponentRef) -> Result<$type> {
            let ($it, $world) = (world.get_at::<Character>(this)?, &*world);
            Ok($value)
        }
    )*};
}

getters! {
    is_on_floor(_, it) -> bool = it.is_on_floor();
    is_on_wall(_, it) -> bool = it.is_on_wall();
    is_on_ceiling(_, it) -> bool = it.is_on_ceiling();
    is_on_wall_only(_, it) -> bool = it.is_on_wall() && !it.is_on_floor() && !it.is_on_ceiling();
    floor_normal(_, it) -> Vec2 = it.floor_normal;
    wall_normal(_, it) -> Vec2 = it.wall_normal;
    floor_angle(_, it) -> f32 = angle_between(it.floor_normal, it.up());
    floor_entity(world, it) -> Option<Entity> = it.floor.filter(|floor| it.is_on_floor() && world.contains(*floor));
    wall_entity(world, it) -> Option<Entity> = it.wall.filter(|it| world.contains(*it));
    ceiling_entity(world, it) -> Option<Entity> = it.ceiling.filter(|it| world.contains(*it));
    platform_velocity(_, it) -> Vec2 = it.platform_velocity;
    real_velocity(_, it) -> Vec2 = it.real_velocity;
}

/// From 0 to π, and 0 if either is zero. Rapier's arc tangent is the same on every system.
fn angle_between(a: Vec2, b: Vec2) -> f32 {
    Rotation::from_cos_sin_unchecked(a.dot(b) + 0.0, a.perp_dot(b).abs()).angle()
}

fn slide_collision_count(world: &mut World, this: ComponentRef) -> Result<i32> {
    Ok(world.slide_collisions(this.entity)?.len() as i32)
}

fn move_and_slide(world: &mut World, this: ComponentRef) -> Result<bool> {
    world.move_and_slide(this.entity)
}

fn move_and_collide(
    world: &mut World,
    this: ComponentRef,
    motion: Vec2,
    test_only: bool,
) -> Result<Option<Entity>> {
    world.move_and_collide(this.entity, motion, test_only)
}

fn apply_floor_snap(world: &mut World, this: ComponentRef) -> Result<()> {
    walk::apply_floor_snap(&mut world.places(), this.entity)
}
