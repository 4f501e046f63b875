//! Setting variables so that they end up with their saved values, whatever their setters do.

use ferrokit_save::{FloatShape, Shape};
use godot::builtin::{AnyArray, AnyDictionary};
use godot::global::is_same;
use godot::obj::EngineEnum;
use godot::prelude::*;

use super::fit::Fitter;
use super::numbers;
use crate::runtime::{get_property, set_property};

/// Each round settles at least one more of a row of setters that each read the next variable.
const MAX_ROUNDS: usize = 32;

/// Sets the variables of any number of objects, and then [`settle`](Self::settle)s them.
///
/// A setter may read a variable that is not set yet, as `health` is clamped to `max_health`, or
/// write one that already is. No order of setting is right for every class, so the variables that
/// come out wrong are set again.
#[derive(Default)]
pub(crate) struct Assignments(Vec<Assignment>);

struct Assignment {
    object: Variant,
    property: Property,
    value: Variant,
    /// Whether the object gets the container itself. Otherwise it gets a copy, so that a change
    /// that a setter makes to it shows.
    is_shared: bool,
}

enum Property {
    Named(StringName),
    /// A part of one, such as `stats:health`.
    Indexed(NodePath),
}

impl Assignments {
    /// Sets a property of the `declared` type, which is `NIL` for one that takes any. A value of
    /// another type is converted, element by element in a container.
    ///
    /// Tells whether the property took all of the value. If not, it was left alone, or got the
    /// nearest value of its type.
    pub fn set(
        &mut self,
        object: &Gd<Object>,
        property: &StringName,
        declared: VariantType,
        value: &Variant,
    ) -> bool {
        self.fit(object, Property::Named(property.clone()), declared, value)
    }

    /// Like [`set`](Self::set), for a part of a property, such as `stats:health`.
    pub fn set_indexed(
        &mut self,
        object: &Gd<Object>,
        path: NodePath,
        declared: VariantType,
        value: &Variant,
    ) -> bool {
        self.fit(object, Property::Indexed(path), declared, value)
    }

    fn fit(
        &mut self,
        object: &Gd<Object>,
        property: Property,
        declared: VariantType,
        value: &Variant,
    ) -> bool {
        let mut fitter = Fitter::default();
        // Only the object knows whether it takes null, as a C# array does.
        let wanted = if value.is_nil() {
            VariantType::NIL
        } else {
            declared
        };
        let Some(value) = fitter.builtin(value, wanted) else {
            return false;
        };
        let mut assignment = Assignment {
            object: object.to_variant(),
            property,
            value,
            is_shared: false,
        };
        if assignment.has_other_types(declared) || !assignment.set() {
            let is_container = matches!(declared, VariantType::ARRAY | VariantType::DICTIONARY);
            let retyped =
                is_container.then(|| fitter.container(&assignment.value, &assignment.get()));
            let Some(retyped) = retyped.flatten() else {
                return false;
            };
            assignment.value = retyped;
            if !assignment.set() {
                return false;
            }
        }
        self.0.push(assignment);
        !fitter.is_lossy
    }

    /// Makes a property keep its present `value`, should a setter change it.
    pub fn keep(&mut self, object: &Gd<Object>, property: &StringName, value: &Variant) {
        self.0.push(Assignment {
            object: object.to_variant(),
            property: Property::Named(property.clone()),
            value: copy(value),
            is_shared: false,
        });
    }

    /// Gives a property, which now holds `present`, the very `value`, and tells whether that took a
    /// change. One that holds it already is not set, so its setter does not run.
    pub fn put_back(
        &mut self,
        object: &Variant,
        property: &StringName,
        present: &Variant,
        value: Variant,
    ) -> bool {
        let differs = !is_identical(present, &value);
        let mut assignment = Assignment {
            object: object.clone(),
            property: Property::Named(property.clone()),
            value,
            is_shared: true,
        };
        if differs && !assignment.set() {
            let is_container = is_container(present);
            let retyped =
                is_container.then(|| Fitter::default().container(&assignment.value, present));
            let Some(retyped) = retyped.flatten() else {
                return false;
            };
            assignment.value = retyped;
            assignment.set();
        }
        self.0.push(assignment);
        differs
    }

    /// Sets again each variable that does not have its value, until that helps no more.
    pub fn settle(mut self) {
        // The variables that the last round set, each with whether it took its value.
        let mut last = Vec::new();
        for _ in 0..MAX_ROUNDS {
            let mut round = Vec::new();
            for (at, assignment) in self.0.iter_mut().enumerate() {
                if !assignment.holds() {
                    round.push((at, assignment.set() && assignment.holds()));
                }
            }
            if round == last {
                break;
            }
            last = round;
        }
        // A setter that never takes its value must not have the last word on those that do.
        for (at, _) in last.into_iter().filter(|(_, took)| *took) {
            if !self.0[at].holds() {
                self.0[at].set();
            }
        }
    }
}

impl Assignment {
    fn set(&mut self) -> bool {
        let value = match self.is_shared {
            true => self.value.clone(),
            false => copy(&self.value),
        };
        match &self.property {
            Property::Named(name) => set_property(&self.object, name, &value),
            // Godot does not tell whether that worked, but an object or a container that
            // is refused for its class leaves the earlier value there.
            Property::Indexed(path) => {
                let before = self.get();
                let is_alive = (self.object.try_to::<Gd<Object>>())
                    .map(|mut object| object.set_indexed(path, &value))
                    .is_ok();
                let is_comparable =
                    value.get_type().ord() < VariantType::OBJECT.ord() && !value.is_nil();
                is_alive && (is_comparable || self.holds() || !is_same(&self.get(), &before))
            }
        }
    }

    fn get(&self) -> Variant {
        match &self.property {
            Property::Named(name) => get_property(&self.object, name),
            Property::Indexed(path) => (self.object.try_to::<Gd<Object>>())
                .map(|object| object.get_indexed(path))
                .unwrap_or_default(),
        }
    }

    fn holds(&self) -> bool {
        let present = self.get();
        present == self.value || is_same(&present, &self.value)
    }

    /// Godot lets a typed dictionary into a variable whose types are stricter than its own.
    fn has_other_types(&self, declared: VariantType) -> bool {
        let is_typed = |dictionary: &Variant| {
            dictionary.try_to::<AnyDictionary>().is_ok_and(|it| {
                it.key_element_type().is_typed() || it.value_element_type().is_typed()
            })
        };
        declared == VariantType::DICTIONARY && is_typed(&self.value) && {
            let present = self.get();
            is_typed(&present) && !self.value.call("is_same_typed", &[present]).booleanize()
        }
    }
}

pub(crate) fn is_container(value: &Variant) -> bool {
    matches!(
        value.get_type(),
        VariantType::ARRAY | VariantType::DICTIONARY
    )
}

/// Whether two values are identical, or are containers with equal contents.
pub(crate) fn has_same_contents(a: &Variant, b: &Variant) -> bool {
    is_identical(a, b) || (is_container(a) && a == b)
}

/// Like `is_same`, but this tells 0 from -0, and compares packed arrays by their contents.
fn is_identical(a: &Variant, b: &Variant) -> bool {
    let kind = a.get_type();
    match (kind, FloatShape::from_code(kind.ord() as i8)) {
        _ if kind != b.get_type() => false,
        (VariantType::FLOAT, _) => a.to::<f64>().to_bits() == b.to::<f64>().to_bits(),
        (_, Some(shape)) => {
            let bits = |it| {
                numbers::read_floats(shape, it)
                    .into_iter()
                    .map(f32::to_bits)
            };
            bits(a).eq(bits(b))
        }
        _ if kind.ord() >= VariantType::PACKED_BYTE_ARRAY.ord() => a == b,
        _ => is_same(a, b),
    }
}

/// A container with the same elements, or else the value itself.
fn copy(value: &Variant) -> Variant {
    match value.get_type() {
        VariantType::ARRAY => value.to::<AnyArray>().duplicate_shallow().to_variant(),
        VariantType::DICTIONARY => value.to::<AnyDictionary>().duplicate_shallow().to_variant(),
        other if other.ord() >= VariantType::PACKED_BYTE_ARRAY.ord() => {
            value.call("duplicate", &[])
        }
        _ => value.clone(),
    }
}
