//! Names what differs between two worlds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::World;
use crate::{
    AnyComponent, Class, Component, ComponentRef, Entity, Timer, TimerAction, Transform, TypeKey,
    Value, lasting_name,
};

/// One of the two worlds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Side {
    This,
    Other,
}

/// Where two worlds differ.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Aspect {
    /// A setting of the world, or its generator.
    World(&'static str),
    /// The entity's `alive`, `name`, `parent`, `enabled` or `timers`.
    Entity(&'static str),
    /// Only one of the two has the component, which is in the world of the difference's entity.
    Component(ComponentRef),
    /// A field of a declared component.
    Field(&'static Class, &'static str),
}

/// One thing that differs.
#[derive(Debug, Clone, PartialEq)]
pub struct Difference {
    /// Whom it is about, and in which world.
    pub entity: Option<(Side, Entity)>,
    /// What differs.
    pub aspect: Aspect,
    /// In this world and in the other. For what only one of them has, they tell which.
    pub values: [Value; 2],
}

/// What [`World::diff`] finds.
#[derive(Debug, Default)]
pub struct Diff {
    /// In spawn order.
    pub differences: Vec<Difference>,
    /// The host's components that stand for each other, which only the host can compare.
    pub hosted: Vec<(ComponentRef, ComponentRef)>,
    partners: FxHashMap<Entity, Entity>,
}

impl Diff {
    /// Whether an entity of this world stands for one of the other. One that is gone counts as none.
    pub fn is_same(&self, [this, other]: [&World; 2], entities: [Option<Entity>; 2]) -> bool {
        let living = |world: &World, it: Option<Entity>| it.filter(|it| world.contains(*it));
        match (living(this, entities[0]), living(other, entities[1])) {
            (Some(this), Some(other)) => self.partners.get(&this) == Some(&other),
            (this, other) => this == other,
        }
    }
}

struct Comparison<'a> {
    worlds: [&'a World; 2],
    diff: Diff,
}

impl World {
    /// Compares what [`checksum`](Self::checksum) covers, and the settings.
    ///
    /// Entities stand for each other by their UUIDs. In worlds that give different UUIDs, they do
    /// so by their spawn order.
    pub fn diff(&self, other: &World) -> Diff {
        let mut comparison = Comparison {
            worlds: [self, other],
            diff: Diff {
                partners: partners(self, other),
                ..Diff::default()
            },
        };
        comparison.settings();
        for entity in self.entities_with_disabled(TypeKey::ANY) {
            match comparison.diff.partners.get(&entity).copied() {
                Some(partner) => comparison.entities([entity, partner]),
                None => comparison.only(Side::This, entity, Aspect::Entity("alive")),
            }
        }
        let taken = FxHashSet::from_iter(comparison.diff.partners.values().copied());
        for entity in other.entities_with_disabled(TypeKey::ANY) {
            if !taken.contains(&entity) {
                comparison.only(Side::Other, entity, Aspect::Entity("alive"));
            }
        }
        comparison.diff
    }
}

fn partners(this: &World, other: &World) -> FxHashMap<Entity, Entity> {
    let twin = |from: &World, it: Entity, to: &World| to.find_by_uuid(from.uuid(it).ok()?);
    let all = |world: &World| Vec::from_iter(world.entities_with_disabled(TypeKey::ANY));
    let twins = all(this).into_iter();
    let mut partners =
        FxHashMap::from_iter(twins.filter_map(|it| Some((it, twin(this, it, other)?))));
    if !this.entities.has_uuids_of(&other.entities) {
        let single = |from, to| {
            all(from)
                .into_iter()
                .filter(move |it| twin(from, *it, to).is_none())
        };
        partners.extend(single(this, other).zip(single(other, this)));
    }
    partners
}

fn describe(timer: Timer) -> String {
    let action = match &timer.action {
        TimerAction::Call(method) => &**method,
        TimerAction::Remove => "a removal",
    };
    let interval = timer.interval.map(|it| format!(", then every {it} s"));
    let (id, left) = (timer.id.0, timer.time_left);
    format!("{id}: {action} in {left} s{}", interval.unwrap_or_default())
}

impl Comparison<'_> {
    fn settings(&mut self) {
        let settings = self.worlds.map(World::settings);
        let mut note = |name, values| self.note(None, Aspect::World(name), values);
        note("gravity", settings.map(|it| Value::Vector(it.gravity)));
        note(
            "pixels_per_meter",
            settings.map(|it| Value::Float(it.pixels_per_meter.into())),
        );
        note(
            "solver_iterations",
            settings.map(|it| Value::Int(it.solver_iterations)),
        );

        let randoms = self.worlds.map(|it| &it.random);
        let seeds = randoms.map(|it| Value::Int(it.seed() as i64));
        if seeds[0] == seeds[1] {
            let states = randoms.map(|it| Value::Int(it.state as i64));
            self.note(None, Aspect::World("random state"), states);
        } else if randoms.iter().any(|it| it.is_seeded()) {
            self.note(None, Aspect::World("random seed"), seeds);
        }
    }

    fn entities(&mut self, pair: [Entity; 2]) {
        let (sides, this) = ([0, 1].map(|it| (self.worlds[it], pair[it])), Some(pair[0]));
        let mut note = |name, read: fn(&World, Entity) -> Value| {
            self.note(
                this,
                Aspect::Entity(name),
                sides.map(|(world, it)| read(world, it)),
            );
        };
        note("name", |world, it| {
            Value::Text(lasting_name(world.name(it).unwrap_or_default()).into())
        });
        note("parent", |world, it| {
            Value::Entity(world.parent(it).unwrap_or_default())
        });
        note("enabled", |world, it| {
            Value::Bool(world.is_enabled(it) == Ok(true))
        });
        note("timers", |world, it| {
            Value::Text(Vec::from_iter(world.timers(it).map(|it| describe(it.1))).join("; "))
        });

        let class = Transform::class();
        self.fields(class, pair.map(Entity::transform));
        if sides
            .iter()
            .all(|(world, it)| matches!(world.parent(*it), Ok(Some(_))))
        {
            let locals = sides.map(|(world, it)| world.local_transform(it).unwrap_or_default());
            for (index, field) in class.fields.iter().enumerate() {
                if let Some(twin) = class.absolute_twin(index) {
                    self.note(
                        this,
                        Aspect::Field(class, field.name),
                        locals.map(|it| it.field(twin)),
                    );
                }
            }
        }
        self.components(pair);
    }

    fn components(&mut self, pair: [Entity; 2]) {
        let [these, mut others] = [0, 1].map(|side| {
            let parts = self.worlds[side].parts(pair[side]).into_iter().flatten();
            Vec::from_iter(parts.map(|(it, part)| {
                let script = part.hosted().and_then(|it| it.types.first().copied());
                (it, part.class(), script)
            }))
        });
        for (this, class, script) in these {
            let place = others.iter().position(|it| (it.1, it.2) == (class, script));
            match (place.map(|it| others.remove(it).0), class) {
                (Some(other), Some(class)) => self.fields(class, [this, other]),
                (Some(other), None) => self.diff.hosted.push((this, other)),
                (None, _) => self.only(Side::This, pair[0], Aspect::Component(this)),
            }
        }
        for (other, ..) in others {
            self.only(Side::Other, pair[1], Aspect::Component(other));
        }
    }

    fn fields(&mut self, class: &'static Class, pair: [ComponentRef; 2]) {
        for (index, field) in class.fields.iter().enumerate().take(class.stored_count()) {
            let values =
                [0, 1].map(|it| self.worlds[it].field(pair[it], index).unwrap_or_default());
            self.note(
                Some(pair[0].entity),
                Aspect::Field(class, field.name),
                values,
            );
        }
    }

    /// Notes two values, if they differ.
    fn note(&mut self, entity: Option<Entity>, aspect: Aspect, values: [Value; 2]) {
        let is_same = match &values {
            [Value::Asset(_), Value::Asset(_)] => true,
            [Value::Entity(this), Value::Entity(other)] => {
                self.diff.is_same(self.worlds, [*this, *other])
            }
            // As in a checksum, the sign of a zero counts and a NaN is like any other.
            [Value::Float(this), Value::Float(other)] => {
                this.to_bits() == other.to_bits() || (this.is_nan() && other.is_nan())
            }
            [this, other] => this == other,
        };
        if !is_same {
            self.diff.differences.push(Difference {
                entity: entity.map(|it| (Side::This, it)),
                aspect,
                values,
            });
        }
    }

    fn only(&mut self, side: Side, entity: Entity, aspect: Aspect) {
        self.diff.differences.push(Difference {
            entity: Some((side, entity)),
            aspect,
            values: [Side::This, Side::Other].map(|it| Value::Bool(it == side)),
        });
    }
}
