//! Ferrokit's entity world: components, 2D physics, native scripts and snapshots, without Godot.
//!
//! Units are Godot's: pixels, radians and seconds, with y down.
//!
//! ```
//! use ferrokit_world::{CircleCollider, RigidBody, Vec2, World};
//!
//! let mut world = World::new();
//! let parts = [RigidBody::default().into(), CircleCollider::default().into()];
//! let ball = world.spawn(&parts, Vec2::ZERO)?;
//! world.step(1.0 / 60.0)?;
//! assert!(world.transform(ball)?.position.y > 0.0);
//! # Ok::<(), ferrokit_world::Error>(())
//! ```

#[macro_use]
pub mod declare;

mod cast;
mod character;
mod contact;
mod entity;
mod error;
mod motion;
mod physics;
mod script;
mod settings;
mod snapshot;
mod sprite;
mod transform;
mod world;

pub use cast::{Filter, Hit};
pub use character::{Character, MotionMode, PlatformOnLeave};
pub use contact::{Contact, Event, Phase};
pub use declare::{AnyComponent, Asset, Class, Color, Component, Value};
pub use entity::{ComponentRef, Entity, Hosted, Part, Query, Template, TypeKey};
pub use error::{Error, Result};
pub use glam::Vec2;
pub use motion::Motion;
pub use physics::{
    BodyType, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider, Collider, DebugLine,
    FixedJoint, Joint, PinJoint, PolygonCollider, RigidBody, SliderJoint, SpringJoint, Terrain,
    TileMapBody, join_threads,
};
pub use script::{Context, Input, NativeScript, Script, ScriptFailure};
pub use settings::Settings;
pub use snapshot::{Decoder, Encoder, Snapshot};
pub use sprite::{Batch, Batcher, DrawOptions, Region, Sprite, TextureInfo};
pub use transform::Transform;
pub use uuid::Uuid;
pub use world::World;

/// The classes that every world knows, each after its parent.
fn built_in_classes() -> Vec<&'static Class> {
    vec![
        Transform::class(),
        RigidBody::class(),
        Collider::class(),
        BoxCollider::class(),
        CircleCollider::class(),
        CapsuleCollider::class(),
        PolygonCollider::class(),
        ChainCollider::class(),
        Joint::class(),
        PinJoint::class(),
        FixedJoint::class(),
        SliderJoint::class(),
        SpringJoint::class(),
        Character::class(),
        TileMapBody::class(),
        Sprite::class(),
        Motion::class(),
        Script::class(),
    ]
}
