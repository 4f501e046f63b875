//! The collider components.

use glam::Vec2;
use rapier2d::prelude as rapier;

use super::shape::{check_chain, check_polygon};
use crate::Asset;
use crate::collision::Layers;

pub(crate) const SHORTEST: f32 = 0.001;
pub(crate) const LONGEST: f32 = 1e6;

component! {
    /// The base of the shapes with which an entity collides.
    ///
    /// An entity can have several. Without a [KitRigidBody2D] they are static. As in Godot, a body
    /// is stopped, and a sensor is triggered, only by what its own mask holds.
    #[class("KitCollider2D", abstract_base(), repeatable())]
    pub struct Collider {
        /// Where its centre is, relative to the entity.
        #[field(range(-LONGEST, LONGEST), unit("px"))]
        offset: Vec2 = Vec2::ZERO,
        /// How far it is turned, relative to the entity.
        #[field(angle())]
        rotation: f32 = 0.0,
        /// Reports what overlaps it, but stops nothing and weighs nothing.
        sensor: bool = false,
        /// Stops only what lands on its upper side, as a platform that is jumped through from below.
        one_way: bool = false,
        /// Turns it off.
        disabled: bool = false,
        /// Its share of the body's mass. With [member KitRigidBody2D.mass_from_density], a square
        /// metre of it weighs this much.
        #[field(group("Material"), range(0.0, 1e6), unit("kg/m²"))]
        density: f32 = 1.0,
        /// How much it resists sliding. A pair uses the geometric mean.
        #[field(range(0.0, 100.0))]
        friction: f32 = 0.5,
        /// How much of the speed of an impact comes back as a bounce. A pair uses the larger one.
        #[field(range(0.0, 1.0))]
        restitution: f32 = 0.0,
        /// Slower impacts do not bounce. A pair uses the smaller one. Whatever it is, a body settles once
        /// it lands slower than gravity makes it in three steps.
        #[field(at_least(0.0), unit("px/s"))]
        restitution_threshold: f32 = 0.0,
        /// Replaces [member friction] and [member restitution]. Colliders can share one, and follow
        /// its changes. A pair in which either has one combines as in Godot: it uses the smaller
        /// friction unless one is rough, and the sum of the bounces, less those that are absorbent.
        #[field(resource("PhysicsMaterial"))]
        physics_material: Asset = Asset::NONE,
        /// Makes it a conveyor belt that runs clockwise around it. A positive speed carries what lies
        /// on top to the right.
        #[field(group("Conveyor"), unit("px/s"))]
        surface_speed: f32 = 0.0,
        /// Moves what touches it as if it had this velocity, along the world's axes, as a
        /// [StaticBody2D] does.
        #[field(unit("px/s"))]
        constant_linear_velocity: Vec2 = Vec2::ZERO,
        /// Moves what touches it as if it turned this fast around the entity's position.
        #[field(unit("rad/s"))]
        constant_angular_velocity: f32 = 0.0,
        /// The layers that it is in.
        #[field(group("Collision"), layers())]
        collision_layer: u32 = 1,
        /// The layers that stop it, or that trigger it if it is a sensor. A static collider that is no
        /// sensor needs none.
        #[field(layers())]
        collision_mask: u32 = 1,
    }
}

component! {
    /// A rectangular collider.
    #[class("KitBoxCollider2D")]
    pub struct BoxCollider: Collider {
        /// Its full width and height.
        #[field(range(SHORTEST, LONGEST), unit("px"))]
        size: Vec2 = Vec2::splat(20.0),
    }
}

component! {
    /// A round collider, the fastest kind. An uneven scale makes it an ellipse.
    #[class("KitCircleCollider2D")]
    pub struct CircleCollider: Collider {
        /// Its radius.
        #[field(range(SHORTEST, LONGEST), unit("px"))]
        radius: f32 = 10.0,
    }
}

component! {
    /// An upright collider with round ends, the usual shape of a character.
    #[class("KitCapsuleCollider2D")]
    pub struct CapsuleCollider: Collider {
        /// Half its width.
        #[field(range(SHORTEST, LONGEST), unit("px"))]
        radius: f32 = 10.0,
        /// Its full height, the round ends included. It is never lower than it is wide.
        #[field(range(SHORTEST, LONGEST), unit("px"))]
        height: f32 = 30.0,
    }
}

component! {
    /// A solid collider with any outline, convex or not.
    #[class("KitPolygonCollider2D")]
    pub struct PolygonCollider: Collider {
        /// Its corners, in either direction. The outline must enclose an area. It may touch itself,
        /// but not cross itself.
        #[field(range(-LONGEST, LONGEST), shape(check_polygon))]
        points: Vec<Vec2> = vec![Vec2::new(0.0, -10.0), Vec2::new(10.0, 10.0), Vec2::new(-10.0, 10.0)],
    }
}

component! {
    /// A line of joined segments with no thickness, for terrain and walls.
    ///
    /// It has no area, so it adds no mass. Two chains do not collide with each other.
    #[class("KitChainCollider2D")]
    pub struct ChainCollider: Collider {
        /// The points that it runs through, at least two of them.
        #[field(range(-LONGEST, LONGEST), shape(check_chain))]
        points: Vec<Vec2> = vec![Vec2::new(-10.0, 0.0), Vec2::new(10.0, 0.0)],
        /// Joins the last point to the first.
        closed: bool = false,
        /// Makes it the surface of solid ground, which lies to the right of the way from one point
        /// to the next: below a chain that runs to the right, inside a clockwise loop. What comes
        /// from that side passes through.
        one_sided: bool = false,
        /// Reads the points in pairs, each a segment of its own, as a [ConcavePolygonShape2D] does.
        /// A last point without a partner is left out, and [member closed] has no effect.
        disjoint: bool = false,
    }
}

component! {
    /// Solid ground below a straight line, like a [WorldBoundaryShape2D].
    ///
    /// The line is level and runs through [member KitCollider2D.offset]. [member KitCollider2D.rotation]
    /// turns it into a wall or a ceiling. It reaches a million pixels to each side and as far down,
    /// and adds no mass.
    #[class("KitBoundaryCollider2D")]
    pub struct BoundaryCollider: Collider {}
}

impl Collider {
    /// Passes on everything but the shape and the mass.
    pub(super) fn configure(&self, collider: &mut rapier::Collider, body: rapier::RigidBodyType) {
        use rapier::{ActiveCollisionTypes, ActiveHooks, CoefficientCombineRule};

        collider.set_sensor(self.sensor);
        let (layer, mask) = (self.collision_layer, self.collision_mask);
        Layers { layer, mask }.give_to(collider, body);
        collider.set_active_collision_types(
            ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED,
        );
        collider.set_enabled(!self.disabled);
        collider.set_friction(self.friction);
        collider.set_friction_combine_rule(CoefficientCombineRule::GeometricMean);
        // Always on, so that a listener coming or going cannot change the simulation.
        collider.set_active_events(rapier::ActiveEvents::COLLISION_EVENTS);
        // Rapier cannot reuse the contacts of a hooked pair, so a plain collider has no hooks.
        collider.set_active_hooks(match self.one_way {
            true => ActiveHooks::MODIFY_SOLVER_CONTACTS | ActiveHooks::FILTER_CONTACT_PAIRS,
            false => ActiveHooks::empty(),
        });
    }

    /// The density with which it counts towards its body's mass.
    pub(super) fn weight(&self) -> f32 {
        if self.sensor || self.disabled {
            0.0
        } else {
            self.density
        }
    }
}
