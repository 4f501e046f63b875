//! Ferrokit's 2D simulation, without Godot: physics, characters, movers, casts, sprites and native
//! scripts, on the store of [`ferrokit_ecs`].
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
extern crate ferrokit_ecs;

mod batch;
mod cast;
mod character;
mod collision;
mod contact;
mod hierarchy;
pub mod level;
mod maths;
mod motion;
mod outlines;
mod path;
mod physics;
mod places;
mod query;
mod random;
mod registry;
mod script;
mod settings;
mod sprite;
mod steering;
mod threads;
mod time;
mod tracking;
mod transform;
mod walls;
mod world;

/// What is known about components at run time, and the classes that can be found by name.
pub mod declare {
    pub use ferrokit_ecs::declare::*;

    pub use crate::registry::{classes, find_class, is_built_in, register, register_script};
}

pub use batch::{
    Barriers, Batch, Content, Fallback, MOST_LIGHTS, MOST_PAGES, Rect, Rows, Single, TABLE_WIDTH,
    View, shader,
};
pub use cast::Filter;
pub use character::{Character, MotionMode, PlatformOnLeave, SlideCollision};
pub use collision::Hit;
pub use contact::{Contact, Event, Phase};
pub use ferrokit_ecs::lasting_name;
pub use ferrokit_ecs::{
    Addend, AnyComponent, Asset, Best, Class, Color, Comparison, Component, ComponentRef, Decoder,
    Encoder, Entity, Error, Hosted, Loan, MAX_DEPTH, Name, Part, Plain, PlainColumn, PlainField,
    Records, Result, Run, Template, TypeKey, Value, add_values, component, enumeration,
};
pub use glam::{Affine2, IVec2, Mat2, Vec2, Vec3};
pub use level::{ChunkCollider, NodeBody, TileMapBody};
pub use motion::{Facing, Motion, SolidResponse};
pub use outlines::DebugLine;
pub use path::{Curve, CurvePoint, CurveReader, PathFollow};
pub use physics::{
    BodyType, BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider, CircleCollider,
    Collider, FixedJoint, ForceZone, Joint, Material, PinJoint, PolygonCollider, RigidBody,
    SliderJoint, SpringJoint, WheelJoint,
};
pub use query::{Change, CollisionWatch, Members, OpenContacts, Query, Watch};
pub use random::Random;
pub use script::{Context, Input, NativeScript, Script, ScriptFailure};
pub use settings::Settings;
pub use sprite::{
    Animation, Art, BarSource, Glyph, Label, MaterialInfo, ProgressBar, ShapedText, Sprite,
    SpriteExtras, TextureInfo, TextureKind, Timing, UnreadBar,
};
pub use steering::{FlowField, Steering, SteeringMode, TargetLost};
pub use threads::join_threads;
pub use time::{Speed, Timer, TimerAction, TimerId};
pub use transform::Transform;
pub use uuid::Uuid;
pub use world::{Aspect, Diff, Difference, Shown, Side, build_name};
pub use world::{Contents, RecordPin, Repeated, Snapshot, Stages, World, step};

/// A world's entities and components.
pub type Store = ferrokit_ecs::Store<transform::Placement>;
