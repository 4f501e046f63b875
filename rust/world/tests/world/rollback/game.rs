//! A game whose inputs are random, but the same for the same seed and frame.

use ferrokit_world::declare::{Field, ValueType, classes, register_script};
use ferrokit_world::{
    Class, Collider, Color, Component, ComponentRef, Contact, Context, Entity, Event, Filter,
    NativeScript, Result, RigidBody, Script, Template, Transform, TypeKey, Value, Vec2, World,
    component,
};

use crate::support::*;

component! {
    /// Makes the simulation depend on the events, and on their order.
    #[class("Flincher")]
    pub struct Flincher: Script {
        /// Sums up what it heard.
        memory: u32 = 0,
        /// Whom it touched last.
        last: Option<Entity> = None,
    }
}

impl NativeScript for Flincher {
    fn on_collision_started(&mut self, context: &mut Context, contact: &Contact) -> Result<()> {
        self.memory = self.memory.rotate_left(5) ^ contact.point.x.to_bits();
        self.last = Some(contact.other.entity);
        if self.memory.is_multiple_of(16) {
            context.despawn();
        }
        context.after(f64::from(self.memory % 30) / 60.0, "twitch")?;
        context.edit_transform(|it| it.position += contact.normal)
    }

    fn on_timer(&mut self, context: &mut Context, _: &str) -> Result<()> {
        self.memory = self.memory.rotate_left(7) ^ context.transform().position.y.to_bits();
        Ok(())
    }

    fn on_collision_ended(&mut self, context: &mut Context, contact: &Contact) -> Result<()> {
        let other = context.world.spawn_number(contact.other.entity);
        self.memory = self.memory.rotate_left(3) ^ other.unwrap() as u32;
        Ok(())
    }
}

/// SplitMix64. Its numbers depend on the seed alone, in any process.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % limit as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn up_to(&mut self, limit: f32) -> f32 {
        self.below(1 << 20) as f32 / (1 << 20) as f32 * limit
    }

    fn vector(&mut self, reach: f32) -> Vec2 {
        at(self.up_to(2.0) - 1.0, self.up_to(2.0) - 1.0) * reach
    }

    fn place(&mut self) -> Vec2 {
        self.vector(1.0) * at(300.0, 100.0) - at(0.0, 100.0)
    }

    fn pick<T>(&mut self, from: impl Iterator<Item = T>) -> Option<T> {
        let mut all: Vec<T> = from.collect();
        (!all.is_empty()).then(|| all.swap_remove(self.below(all.len())))
    }

    /// Any entity but the floor.
    fn entity(&mut self, world: &World) -> Option<Entity> {
        self.pick(world.entities_with_disabled(TypeKey::ANY).skip(1))
    }

    fn component(&mut self, world: &World) -> Option<ComponentRef> {
        let entity = self.entity(world)?;
        self.pick(world.find_all(entity, TypeKey::ANY).ok()?)
    }

    /// A value of about the size that a game would give the field. Some break its rules.
    fn value(&mut self, world: &World, field: &Field) -> Value {
        match (field.value_type, field.name) {
            (_, "position" | "world_point") => Value::Vector(self.place()),
            (_, "local_position") => Value::Vector(self.vector(40.0)),
            (_, "scale" | "local_scale") if self.one_in(8) => Value::Vector(Vec2::ZERO),
            (_, "scale" | "local_scale") => Value::Vector(self.vector(2.0)),
            (_, "size") => Value::Vector(self.vector(50.0).abs() + 4.0),
            (_, "offset") => Value::Vector(self.vector(20.0)),
            (ValueType::Vector, _) => Value::Vector(self.vector(400.0)),
            (ValueType::Float, name) if name.ends_with("radius") => {
                Value::Float(self.up_to(25.0).into())
            }
            (ValueType::Float, _) => Value::Float(self.up_to(1.5).into()),
            (ValueType::Bool, _) => Value::Bool(self.one_in(2)),
            (ValueType::Int(_) | ValueType::Enum(_), _) => Value::Int(self.below(4) as i64),
            (ValueType::Points, _) => Value::Points((0..4).map(|_| self.vector(40.0)).collect()),
            (ValueType::Entity, _) => Value::Entity(self.entity(world)),
            (ValueType::Color, _) => Value::Color(Color([self.up_to(1.0); 4])),
            _ => Value::Nil,
        }
    }

    /// A component of one of the built-in classes that pass `fits`, with random fields.
    fn template(&mut self, world: &World, fits: impl Fn(&'static Class) -> bool) -> Template {
        let is_built_in = |class: &Class| class.name.starts_with("Kit") && !class.is_abstract;
        let class = self
            .pick(
                classes()
                    .into_iter()
                    .filter(|it| is_built_in(it) && fits(it)),
            )
            .unwrap();
        let mut component = class.instantiate();
        for (index, field) in class.public_fields() {
            if self.one_in(if field.value_type == ValueType::Bool {
                6
            } else {
                3
            }) || field.value_type == ValueType::Entity
            {
                component.set_field(index, self.value(world, field)).ok();
            }
        }
        Template::Native(component)
    }
}

/// What a frame gave, with entities named by UUID, since a replay's handles are new.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub checksum: u64,
    pub answers: Vec<String>,
    pub events: Vec<String>,
}

/// A floor with `bodies` boxes stacked on it.
pub fn start(bodies: usize) -> World {
    register_script::<Flincher>();
    let mut world = earth();
    floor(&mut world);
    let places: Vec<_> = (0..bodies)
        .map(|it| {
            at(
                (it / 3) as f32 * 23.0 - 300.0,
                (it % 3) as f32 * -20.0 - 10.0,
            )
        })
        .collect();
    let mut parts = parts![RigidBody::default(), rectangle(20.0, 20.0)];
    world.spawn_batch(&mut parts, &places, |_| {}).unwrap();
    world
}

/// Describes each event while both of its sides are still there.
struct Host<'a>(&'a mut World, Vec<String>);

impl ferrokit_world::Stages for Host<'_> {
    type Error = ferrokit_world::Error;

    fn world(&mut self) -> Result<impl std::ops::DerefMut<Target = World>> {
        Ok(&mut *self.0)
    }

    fn deliver(&mut self, event: Event) -> Result<()> {
        self.1.push(describe(self.0, event));
        Ok(())
    }

    fn remove(&mut self, doomed: ComponentRef) -> Result<()> {
        remove(self.0, doomed, &mut self.1);
        Ok(())
    }
}

/// Plays a frame: the inputs of the frame before take effect in a step, and new ones follow, so that
/// a snapshot between frames holds writes that Rapier has yet to digest.
pub fn play(world: &mut World, seed: u64, frame: usize) -> Outcome {
    world.begin_tick();
    let mut host = Host(world, Vec::new());
    ferrokit_world::step(&mut host, DELTA).unwrap();
    let mut events = host.1;
    let mut dice = Dice(seed << 20 | frame as u64);
    // The quiet spells let bodies fall asleep.
    let inputs = if frame % 100 < 60 { dice.below(6) } else { 0 };
    let answers = (0..inputs)
        .filter_map(|_| act(world, &mut dice, seed, &mut events))
        .collect();
    assert_eq!(world.take_script_failures(), []);
    Outcome {
        checksum: world.checksum(),
        answers,
        events,
    }
}

/// Casts a ray and looks around, and tells what it found.
pub fn look(world: &mut World, dice: &mut Dice) -> String {
    let (from, to, filter) = (dice.place(), dice.place(), Filter::default());
    let place = with(Transform::default(), |it| it.position = from);
    let hits = [
        world.raycast(from, to, filter).unwrap(),
        world
            .cast_shape(&circle(6.0), place, to - from, filter)
            .unwrap(),
    ];
    let hits = hits.map(|hit| hit.map(|it| (label(world, it.collider), it.point, it.normal)));
    let mut around = world
        .overlap_shape(&rectangle(60.0, 60.0), place, filter)
        .unwrap();
    around.extend(world.nearest(to, 80.0, filter).unwrap());
    let around: Vec<_> = around
        .iter()
        .map(|it| label(world, it.transform()))
        .collect();
    format!("{hits:?} {around:?}")
}

fn act(world: &mut World, dice: &mut Dice, seed: u64, events: &mut Vec<String>) -> Option<String> {
    Some(match dice.below(20) {
        0..3 => {
            let mut parts = vec![dice.template(world, Class::is::<Collider>)];
            if !dice.one_in(4) {
                parts.push(dice.template(world, Class::is::<RigidBody>));
            }
            parts.extend((0..dice.below(3)).map(|_| dice.template(world, |_| true)));
            // Only some games have scripts, since a script keeps the events on.
            if seed.is_multiple_of(2) && dice.one_in(3) {
                parts.push(Flincher::default().into());
            }
            let entity = world.spawn(&parts, dice.place());
            format!("spawn {:?}", entity.map(|it| world.uuid(it)))
        }
        3 => {
            let mover = dice.template(world, Class::is::<ferrokit_world::Motion>);
            format!("shoot {:?}", world.spawn(&[mover], dice.place()).map(drop))
        }
        4 | 5 => {
            let leaving = dice.component(world)?;
            remove(world, leaving, events);
            "remove".to_owned()
        }
        6 | 7 => {
            let (entity, template) = (dice.entity(world)?, dice.template(world, |_| true));
            let added = match seed.is_multiple_of(3) {
                true => world.add_for(entity, &template, 0.5),
                false => world.add(entity, &template),
            };
            format!("add {:?}", added.map(drop))
        }
        8..12 => {
            let component = dice.component(world)?;
            let class = world.read(component).unwrap().dyn_class();
            let (index, field) = dice.pick(class.public_fields())?;
            let value = dice.value(world, field);
            format!(
                "write {} {:?}",
                field.name,
                world.set_field(component, index, value)
            )
        }
        12..15 => {
            let component = dice.component(world)?;
            let class = world.read(component).unwrap().dyn_class();
            let method = dice.pick(class.lineage().flat_map(|it| &it.methods))?;
            let arguments = method.parameters.iter().map(|it| {
                let like = RigidBody::class().fields[0].clone();
                dice.value(
                    world,
                    &Field {
                        name: it.name,
                        value_type: it.value_type,
                        ..like
                    },
                )
            });
            let arguments: Vec<_> = arguments.collect();
            let result = world.call(method, component, &arguments);
            format!("call {} {:?}", method.name, result.map(|it| it.to_string()))
        }
        15 => look(world, dice),
        _ => rearrange(world, dice)?,
    })
}

/// Changes who is whose child, or who is enabled.
fn rearrange(world: &mut World, dice: &mut Dice) -> Option<String> {
    let (entity, other) = (dice.entity(world)?, dice.entity(world)?);
    let result = match dice.below(7) {
        0 => world.set_parent(entity, Some(other).filter(|_| !dice.one_in(3))),
        1 => world.attach_to(entity, other, dice.vector(30.0)),
        2 | 3 => {
            let mut parts = vec![dice.template(world, Class::is::<Collider>)];
            parts.extend((0..dice.below(3)).map(|_| dice.template(world, |_| true)));
            (world.spawn_child(entity, &parts, dice.vector(30.0))).map(drop)
        }
        4 => world.set_enabled(entity, false),
        _ => {
            let all = world.entities_with_disabled(TypeKey::ANY);
            let disabled = dice.pick(all.filter(|it| world.is_enabled(*it) == Ok(false)))?;
            world.set_enabled(disabled, true)
        }
    };
    Some(format!("rearrange {result:?}"))
}

/// Removes a component, or for a transform its entity.
pub fn remove(world: &mut World, leaving: ComponentRef, events: &mut Vec<String>) {
    let below = world.subtree(leaving.entity).unwrap().into_iter().skip(1);
    let below = below
        .map(Entity::transform)
        .filter(|_| leaving.is_transform());
    for leaving in std::iter::once(leaving).chain(below) {
        while let Some(event) = world.next_parting(leaving) {
            events.push(describe(world, event));
        }
    }
    match leaving.is_transform() {
        true => world.despawn(leaving.entity).unwrap(),
        false => world.remove(leaving).unwrap(),
    }
}

fn label(world: &World, component: ComponentRef) -> String {
    let mut all = world.find_all(component.entity, TypeKey::ANY).unwrap();
    let index = all.position(|it| it == component).unwrap();
    format!("{}/{index}", world.uuid(component.entity).unwrap())
}

fn describe(world: &World, Event { phase, contact }: Event) -> String {
    let Contact {
        collider,
        other,
        point,
        normal,
        relative_velocity,
        impulse,
    } = contact;
    assert!(
        (point + normal + relative_velocity).is_finite(),
        "{contact:?}"
    );
    let is_hit = [collider, other]
        .iter()
        .any(|it| world.get_at::<Collider>(*it).is_err());
    let kind = if is_hit { "hit" } else { "contact" };
    let (collider, other) = (label(world, collider), label(world, other));
    format!("{phase:?} {kind} {collider} {other} {point} {normal} {relative_velocity} {impulse}")
}
