//! Scenes and measures that the topics share.

// Each topic uses its own few.
#![allow(dead_code)]

use ferrokit_world::{
    Asset, BodyType, BoxCollider, CircleCollider, Component, ComponentRef, Decoder, Encoder,
    Entity, Error, Event, Hosted, Phase, Result, RigidBody, Settings, Snapshot, TypeKey, Value,
    Vec2, World,
};

/// The length of a step.
pub const DELTA: f32 = 1.0 / 60.0;

/// The default gravity, in px/s².
pub const GRAVITY: f32 = 980.0;

/// A list of templates, from components of any types.
macro_rules! parts {
    ($($component:expr),* $(,)?) => {
        [$(ferrokit_world::Template::from($component)),*]
    };
}
pub(crate) use parts;

pub const fn at(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

/// A world with the default gravity that gives events.
pub fn earth() -> World {
    let mut world = World::new();
    world.set_listening(true);
    world
}

/// A world without gravity that gives events.
pub fn space() -> World {
    let mut world = earth();
    let settings = Settings {
        gravity: Vec2::ZERO,
        ..world.settings()
    };
    world.set_settings(settings).unwrap();
    world
}

/// Runs some steps, and gives their events.
pub fn run(world: &mut World, steps: usize) -> Vec<Event> {
    let steps = (0..steps).map(|_| world.step(DELTA).unwrap());
    steps.flatten().collect()
}

pub fn phases(events: &[Event]) -> Vec<Phase> {
    events.iter().map(|event| event.phase).collect()
}

/// A component with some of its fields changed.
pub fn with<T>(mut component: T, change: impl FnOnce(&mut T)) -> T {
    change(&mut component);
    component
}

pub fn circle(radius: f32) -> CircleCollider {
    with(CircleCollider::default(), |it| it.radius = radius)
}

pub fn rectangle(width: f32, height: f32) -> BoxCollider {
    with(BoxCollider::default(), |it| it.size = at(width, height))
}

pub fn dynamic(velocity: Vec2) -> RigidBody {
    with(RigidBody::default(), |it| it.linear_velocity = velocity)
}

pub fn kinematic(velocity: Vec2) -> RigidBody {
    with(dynamic(velocity), |it| it.body_type = BodyType::Kinematic)
}

/// Spawns a dynamic circle of radius 10.
pub fn ball(world: &mut World, position: Vec2, velocity: Vec2) -> Entity {
    let parts = parts![dynamic(velocity), circle(10.0)];
    world.spawn(&parts, position).unwrap()
}

/// Spawns a wide static floor whose top is at y = 0.
pub fn floor(world: &mut World) -> Entity {
    let parts = parts![rectangle(20_000.0, 100.0)];
    world.spawn(&parts, at(0.0, 50.0)).unwrap()
}

pub fn position(world: &World, entity: Entity) -> Vec2 {
    world.transform(entity).unwrap().position
}

pub fn body(world: &World, entity: Entity) -> RigidBody {
    world.get(entity).unwrap()
}

pub fn velocity(world: &World, entity: Entity) -> Vec2 {
    body(world, entity).linear_velocity
}

/// The entity's first `T`.
pub fn find<T: Component>(world: &World, entity: Entity) -> ComponentRef {
    world.find(entity, TypeKey::of::<T>()).unwrap().unwrap()
}

/// Writes a field of the entity's first `T` by its name, as a script does.
pub fn write<T: Component>(
    world: &mut World,
    entity: Entity,
    field: &str,
    value: Value,
) -> Result<()> {
    let (index, _) = T::class().find_field(field).unwrap();
    world.set_field(find::<T>(world, entity), index, value)
}

/// Calls a method of the entity's first `T` by its name, as a script does.
pub fn call<T: Component>(
    world: &mut World,
    entity: Entity,
    method: &str,
    arguments: &[Value],
) -> Result<Value> {
    let mut methods = T::class().lineage().flat_map(|class| &class.methods);
    let method = methods.find(|it| it.name == method).unwrap();
    let this = find::<T>(world, entity);
    world.call(method, this, arguments)
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_near_point(found: Vec2, expected: Vec2, tolerance: f32) {
    assert!(
        found.distance(expected) <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

/// Asserts that a call refused the value of this field or argument.
#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: Result<T>, field: &str) {
    assert!(
        matches!(&result, Err(Error::BadValue { name, .. }) if *name == field),
        "expected `{field}` to be refused, but got {result:?}"
    );
}

/// Stores an asset, or a hosted component's object, as its id.
pub struct Ids;

impl Encoder for Ids {
    fn asset(&mut self, asset: &Asset) -> Result<Vec<u8>> {
        Ok(asset.id().to_le_bytes().into())
    }

    fn hosted(&mut self, _: ComponentRef, hosted: &Hosted) -> Result<Vec<u8>> {
        Encoder::asset(self, &hosted.object)
    }
}

impl Decoder for Ids {
    fn asset(&mut self, bytes: &[u8]) -> Result<Asset> {
        Ok(Asset::new(
            u64::from_le_bytes(bytes.try_into().unwrap()),
            (),
        ))
    }

    fn hosted(&mut self, _: ComponentRef, bytes: &[u8]) -> Result<Hosted> {
        Ok(Hosted {
            object: Decoder::asset(self, bytes)?,
            types: [].into(),
        })
    }
}

pub fn through_bytes(snapshot: &Snapshot) -> Snapshot {
    Snapshot::from_bytes(&snapshot.to_bytes(&mut Ids).unwrap(), &mut Ids).unwrap()
}

/// Seeded random numbers, the same on every system.
pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0 = (self.0.wrapping_mul(6_364_136_223_846_793_005))
            .wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    pub fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.below(1 << 24) as f32 / (1 << 24) as f32
    }

    /// A point in the square that reaches this far from the origin.
    pub fn point(&mut self, reach: f32) -> Vec2 {
        at(self.between(-reach, reach), self.between(-reach, reach))
    }
}
