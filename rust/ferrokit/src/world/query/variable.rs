//! One variable of a script component, and how queries compare it.

use std::cmp::Ordering;

use ferrokit_world::{Asset, Best, Comparison, Entity, Error, TypeKey, Value, World};
use godot::global::type_string;
use godot::prelude::*;

use crate::runtime::{Misuse, get_property};
use crate::world::hosting::misuse::{unknown_field, wrong_type};
use crate::world::hosting::value::object_in;
use crate::world::hosting::{Host, ScriptType};

#[derive(Clone)]
pub(super) struct Variable {
    /// The script's.
    key: TypeKey,
    pub name: StringName,
    /// `NIL` for an untyped variable.
    pub of: VariantType,
}

impl Variable {
    pub fn find(key: TypeKey, name: &StringName) -> Result<Self, Misuse> {
        let script = ScriptType::with_key(key)
            .ok_or_else(|| unknown_field(name, ["a class with fields"]))?;
        let script = ScriptType::of(&script)?;
        let variables = script.variables();
        let variable = (variables.iter().find(|it| it.name == *name))
            .ok_or_else(|| unknown_field(name, variables.iter().map(|it| &it.name)))?;
        Ok(Self {
            key,
            name: name.clone(),
            of: variable.of,
        })
    }

    /// The object of the entity's first component of the script.
    pub fn owner(&self, world: &World, entity: Entity) -> Option<Asset> {
        let mut parts = (world.parts(entity).ok()?).filter(|(_, part)| part.matches(self.key));
        parts.find_map(|(_, part)| Some(part.hosted()?.object.clone()))
    }

    pub fn type_name(&self) -> GString {
        match self.of {
            VariantType::NIL => "Variant".into(),
            other => type_string(other.ord().into()),
        }
    }

    /// Whether it can be given a value of this type.
    pub fn takes(&self, given: VariantType) -> bool {
        use VariantType as T;
        let kinds: [&[T]; 4] = [
            &[T::BOOL, T::INT, T::FLOAT],
            &[T::STRING, T::STRING_NAME],
            &[T::VECTOR2, T::VECTOR2I],
            &[T::NIL, T::OBJECT],
        ];
        let are_alike = |kind: &&[T]| kind.contains(&given) && kind.contains(&self.of);
        self.of == T::NIL || given == self.of || kinds.iter().any(are_alike)
    }

    /// The condition that it compares so with `value`.
    pub fn compared(
        self,
        value: &Variant,
        comparison: Comparison,
    ) -> Result<VariableCondition, Misuse> {
        use VariantType as T;
        if comparison.needs_numbers() {
            self.require_number()?;
        }
        let given = value.get_type();
        // Comparing those would not end if they contain themselves.
        if let T::ARRAY | T::DICTIONARY = given {
            return Err(wrong_type("value", "no Array or Dictionary", value));
        } else if comparison.needs_numbers() && number(value).is_none() {
            return Err(wrong_type("value", "a number", value));
        } else if !self.takes(given) {
            let expected = format!("of type {}", self.type_name());
            return Err(wrong_type("value", expected, value));
        }
        // Godot compares an int with a float, but neither with a bool, nor two kinds of vector.
        let value = match (self.of, given) {
            (T::BOOL, _) => value.booleanize().to_variant(),
            (T::INT | T::FLOAT, T::BOOL) => i64::from(value.booleanize()).to_variant(),
            (T::VECTOR2, T::VECTOR2I) => value.to::<Vector2i>().to_vector2().to_variant(),
            (T::VECTOR2I, T::VECTOR2) => value.to::<Vector2>().to_vector2i().to_variant(),
            _ => value.clone(),
        };
        Ok(VariableCondition {
            variable: self,
            value,
            comparison,
        })
    }

    /// The first of some entities in which it is the greatest or the least, as `wanted` says.
    pub fn best(
        &self,
        host: &Host,
        rows: &[Entity],
        wanted: Ordering,
    ) -> Result<Option<Entity>, Misuse> {
        self.require_number()?;
        let mut best = Best::new(wanted);
        for entity in rows {
            if let Some(value) = self.read(host, *entity)?.as_ref().and_then(number) {
                best.consider(*entity, value);
            }
        }
        Ok(best.entity())
    }

    fn read(&self, host: &Host, entity: Entity) -> Result<Option<Variant>, Misuse> {
        let owner = self.owner(&*host.world()?, entity);
        let object = owner.as_ref().and_then(object_in);
        Ok(object.map(|it| host.callback(|| get_property(it, &self.name))))
    }

    /// An untyped variable may hold one.
    fn require_number(&self) -> Result<(), Misuse> {
        match self.of {
            VariantType::NIL | VariantType::INT | VariantType::FLOAT => Ok(()),
            _ => Err(Error::bad_value("field", "a number", format_args!("`{}`", self.name)).into()),
        }
    }
}

fn number(value: &Variant) -> Option<Value> {
    match value.get_type() {
        VariantType::INT => Some(Value::Int(value.to())),
        VariantType::FLOAT => Some(Value::Float(value.to())),
        _ => None,
    }
}

/// What a variable of an entity's first component of a script must be.
#[derive(Clone)]
pub(super) struct VariableCondition {
    variable: Variable,
    value: Variant,
    comparison: Comparison,
}

impl VariableCondition {
    pub fn holds(&self, host: &Host, entity: Entity) -> Result<bool, Misuse> {
        let operator = match self.comparison {
            Comparison::Equal => VariantOperator::EQUAL,
            Comparison::NotEqual => VariantOperator::NOT_EQUAL,
            Comparison::Less => VariantOperator::LESS,
            Comparison::LessEqual => VariantOperator::LESS_EQUAL,
            Comparison::Greater => VariantOperator::GREATER,
            Comparison::GreaterEqual => VariantOperator::GREATER_EQUAL,
        };
        Ok(self.variable.read(host, entity)?.is_some_and(|own| {
            // Two values that cannot be compared differ.
            let outcome = own.evaluate(&self.value, operator);
            outcome.map_or(self.comparison == Comparison::NotEqual, |it| {
                it.booleanize()
            })
        }))
    }
}
