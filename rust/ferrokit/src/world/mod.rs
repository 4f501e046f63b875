//! The entity world in Godot: `KitWorld2D`, its entities, and proxies of their components.
//!
//! The simulation is [`ferrokit_world`], of which a game's own components and scripts find here what
//! they need.
//! This module converts values, runs the game's callbacks between the parts of a step, and draws.
//!
//! It has three layers, each of which uses only those below it:
//!
//! 1. The nodes, queries, files and the C# table: every module here but the next two.
//! 2. `hosting`: proxies, and the objects of the game's scripts.
//! 3. `classdb`: Godot's C interface.

#![expect(missing_docs, reason = "godot-rust generates accessors without docs")]

mod cast;
mod classdb;
mod csharp;
mod draw;
mod editor;
mod entity_node;
mod entity_place;
mod forces;
pub(crate) mod habitat;
mod hit_batch;
mod hosting;
mod level;
mod mark;
mod node;
mod node_colliders;
mod population;
mod query;
mod random;
mod rollback;
mod running;
mod scene;
mod snapshot;
mod state;
mod step;
mod system;
mod tile_map;

pub use ferrokit_world::{
    AnyComponent, Asset, BodyType, BoundaryCollider, BoxCollider, CapsuleCollider, ChainCollider,
    Character, CircleCollider, Class, Collider, Color, Component, ComponentRef, Contact, Context,
    Entity, Error, Event, Filter, FixedJoint, ForceZone, Hit, Input, Joint, Material, Motion,
    MotionMode, NativeScript, Phase, PinJoint, PlatformOnLeave, PolygonCollider, Query, Result,
    RigidBody, Script, ScriptFailure, Settings, SliderJoint, Snapshot, SpringJoint, Sprite,
    Template, TileMapBody, TimerId, Transform, TypeKey, Uuid, Value, Vec2, WheelJoint, World,
    component, declare, enumeration,
};
pub use ferrokit_world::{Change, CollisionWatch, Comparison, Members, Watch};
pub use ferrokit_world::{ChunkCollider, NodeBody, Random};
pub use ferrokit_world::{Label, Name, ProgressBar, SpriteExtras};

pub use entity_node::KitEntity2D;
pub use hosting::KitPrefab;
pub use node::KitWorld2D;
pub use node_colliders::KitNodeColliders2D;
pub use query::{KitCollisionWatch, KitQuery};
pub use random::KitRandom;
pub use rollback::KitRollback;
pub use snapshot::KitSnapshot;
pub use system::KitSystem;
pub use tile_map::KitTileMapCollider2D;

pub(crate) use classdb::load_help;
pub(crate) use csharp::check_csharp_version;
pub(crate) use entity_place::EntityPlace;
pub(crate) use hosting::EntityObject;

/// Registers the classes that godot-rust does not: components, entities, contacts and hits.
pub(crate) fn register_classes() {
    hosting::register();
    cast::register();
    query::register();
    csharp::script::CSHARP.register();
    node::DEFAULTS.register();
}

pub(crate) fn unregister_classes() {
    hosting::shut_down();
    state::forget_layouts();
    classdb::unregister_all();
    ferrokit_world::join_threads();
}
