//! Names what differs between two snapshots.

use ferrokit_world::{Aspect, ComponentRef, Difference, Entity, Side, Value, World, lasting_name};
use godot::prelude::*;

use super::Contents;
use crate::runtime::{Misuse, to_gstring};
use crate::save::shared::Builder;
use crate::world::hosting::value::plain_to_variant;
use crate::world::state::{Comparison, Live};

/// The keys of a difference.
pub(in crate::world) const KEYS: [&str; 6] = [
    "entity",
    "uuid",
    "component",
    "field",
    "value",
    "other_value",
];

/// A snapshot, in a world of its own that runs no script.
struct Opened<'a> {
    contents: &'a Contents,
    world: World,
}

impl<'a> Opened<'a> {
    fn new(contents: &'a Contents) -> Result<Self, Misuse> {
        let mut world = World::new();
        world.restore(&contents.world)?;
        Ok(Self { contents, world })
    }

    /// Its name, or else its UUID.
    fn label(&self, entity: Entity) -> Option<String> {
        Some(match lasting_name(self.world.name(entity).ok()?) {
            "" => self.world.uuid(entity).ok()?.to_string(),
            name => name.to_owned(),
        })
    }

    fn type_of(&self, component: ComponentRef) -> String {
        let class = self
            .world
            .part(component)
            .ok()
            .flatten()
            .and_then(|it| it.class());
        let holder = self.contents.holders.get(&component);
        let script = holder.map(|it| self.contents.state.holders[*it].layout.label());
        script
            .or(class.map(|it| it.name.to_owned()))
            .unwrap_or_default()
    }

    fn field(&self, value: &Value) -> Variant {
        match value {
            Value::Entity(entity) => {
                (entity.and_then(|it| self.label(it)).map(|it| text(&it))).unwrap_or_default()
            }
            _ => plain_to_variant(value),
        }
    }

    fn variable(&self, value: &ferrokit_save::Value) -> Variant {
        let plain = self.contents.state.readable(value, &|it| self.label(it));
        (Builder::new(Live::default()).variant(plain)).unwrap_or_default()
    }

    fn row(
        &self,
        entity: Option<Entity>,
        component: &str,
        field: &str,
        [value, other]: [Variant; 2],
    ) -> VarDictionary {
        let label = entity.and_then(|it| self.label(it)).unwrap_or_default();
        let uuid = entity.and_then(|it| self.world.uuid(it).ok());
        let uuid = uuid.map(|it| it.to_string()).unwrap_or_default();
        difference([
            text(&label),
            text(&uuid),
            text(component),
            text(field),
            value,
            other,
        ])
    }
}

fn text(text: &str) -> Variant {
    to_gstring(text).to_variant()
}

/// One with a value for each of the [`KEYS`].
pub(in crate::world) fn difference(values: [Variant; 6]) -> VarDictionary {
    let mut row = VarDictionary::new();
    for (key, value) in KEYS.into_iter().zip(&values) {
        row.set(key, value);
    }
    row
}

impl Contents {
    /// The variables of scripts come first, since they more often are the cause of the rest.
    pub fn diff(&self, other: &Self) -> Result<Array<VarDictionary>, Misuse> {
        let sides = [Opened::new(self)?, Opened::new(other)?];
        let worlds = sides.each_ref().map(|it| &it.world);
        let (diff, mut rows) = (worlds[0].diff(worlds[1]), Array::new());

        let mut scripts =
            Comparison::new([&self.state, &other.state], |it| diff.is_same(worlds, it));
        for (this, partner) in &diff.hosted {
            for (name, values) in scripts.components([self.holders[this], other.holders[partner]]) {
                let values = [0, 1].map(|it| sides[it].variable(values[it]));
                rows.push(&sides[0].row(
                    Some(this.entity),
                    &sides[0].type_of(*this),
                    &name,
                    values,
                ));
            }
        }
        for Difference {
            entity,
            aspect,
            values,
        } in &diff.differences
        {
            let side = &sides[usize::from(matches!(entity, Some((Side::Other, _))))];
            let (component, field) = match *aspect {
                Aspect::World(field) | Aspect::Entity(field) => (String::new(), field),
                Aspect::Component(component) => (side.type_of(component), ""),
                Aspect::Field(class, field) => (class.name.to_owned(), field),
            };
            let values = [0, 1].map(|it| sides[it].field(&values[it]));
            rows.push(&side.row(entity.map(|it| it.1), &component, field, values));
        }
        Ok(rows)
    }
}
