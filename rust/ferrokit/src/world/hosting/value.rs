//! Converts between Variants and the values of component fields.

use ferrokit_world::declare::{Hint, Rules, ValueType};
use ferrokit_world::{Asset, Material, Value, Vec2};
use godot::classes::PhysicsMaterial;
use godot::prelude::*;

use super::handle::{EntityHandle, handle_of};
use super::misuse::wrong_type;
use crate::runtime::{Misuse, as_array, as_packed, to_gstring};
use crate::world::classdb::Plain;

/// A reference-counted object inside an [`Asset`].
struct Shared(Variant);

// SAFETY: it is only copied and dropped across threads, and Godot counts references atomically.
unsafe impl Send for Shared {}
// SAFETY: through `&Shared` the Variant is only copied, which Godot does atomically.
unsafe impl Sync for Shared {}

/// Wraps a resource, or gives no asset for anything that is no object.
pub fn to_asset(resource: &Variant) -> Asset {
    match resource.object_id_unchecked() {
        Some(id) => Asset::new(id.to_i64() as u64, Shared(resource.clone())),
        None => Asset::NONE,
    }
}

/// The resource in an asset, or null.
pub fn from_asset(asset: &Asset) -> Variant {
    object_in(asset).cloned().unwrap_or_default()
}

/// Like [`from_asset`], without a new reference, for which the engine may take a lock.
#[inline]
pub fn object_in(asset: &Asset) -> Option<&Variant> {
    asset.get::<Shared>().map(|shared| &shared.0)
}

/// The values that the `PhysicsMaterial` in an asset has now.
pub fn read_material(asset: &Asset) -> Material {
    let resource = from_asset(asset).try_to::<Gd<PhysicsMaterial>>();
    resource.map_or(Material::default(), |it| Material {
        friction: it.get_friction(),
        rough: it.is_rough(),
        bounce: it.get_bounce(),
        absorbent: it.is_absorbent(),
    })
}

#[inline]
pub fn to_vec2(vector: Vector2) -> Vec2 {
    Vec2::new(vector.x, vector.y)
}

#[inline]
pub fn to_vector2(vector: Vec2) -> Vector2 {
    Vector2::new(vector.x, vector.y)
}

#[inline]
pub fn to_color(ferrokit_world::Color([r, g, b, a]): ferrokit_world::Color) -> Color {
    Color { r, g, b, a }
}

#[inline]
pub fn from_color(Color { r, g, b, a }: Color) -> ferrokit_world::Color {
    ferrokit_world::Color([r, g, b, a])
}

/// Like [`plain_to_variant`], for a field whose text may be a `StringName`.
pub fn field_to_variant(value: &Value, of: ValueType) -> Variant {
    match (value, of) {
        (Value::Text(text), ValueType::Name) => StringName::from(&to_gstring(text)).to_variant(),
        _ => plain_to_variant(value),
    }
}

/// Converts a value that is no entity, or gives null.
#[inline]
pub fn plain_to_variant(value: &Value) -> Variant {
    match value {
        Value::Nil | Value::Entity(_) => Variant::nil(),
        Value::Bool(value) => value.to_variant(),
        Value::Int(value) => value.to_variant(),
        Value::Float(value) => value.to_variant(),
        Value::Vector(value) => to_vector2(*value).to_variant(),
        Value::IntVector(value) => Vector2i::new(value.x, value.y).to_variant(),
        Value::Vector3(value) => Vector3::new(value.x, value.y, value.z).to_variant(),
        Value::Color(value) => to_color(*value).to_variant(),
        Value::Text(value) => to_gstring(value).to_variant(),
        Value::Points(points) => points
            .iter()
            .copied()
            .map(to_vector2)
            .collect::<PackedVector2Array>()
            .to_variant(),
        Value::Asset(asset) => from_asset(asset),
    }
}

/// Converts a Variant for the field or argument `name`, as leniently as Godot's own setters do.
#[inline(always)]
pub fn from_variant(
    variant: &Variant,
    name: &'static str,
    of: ValueType,
    rules: &Rules,
) -> Result<Value, Misuse> {
    use ValueType as T;
    Ok(match (of, Plain::of(variant)) {
        (T::Bool, Some(Plain::Bool(value))) => Value::Bool(value),
        (T::Int(_) | T::Enum(_), Some(Plain::Int(value))) => Value::Int(value),
        (T::Float | T::Double, Some(Plain::Float(value))) => Value::Float(value),
        (T::Float | T::Double, Some(Plain::Int(value))) => Value::Float(value as f64),
        (T::Vector, Some(Plain::Vector(value))) => Value::Vector(to_vec2(value)),
        _ => return convert(variant, name, of, rules),
    })
}

/// Converts what is to be added to a field. An int takes a fraction too.
pub fn to_amount(variant: &Variant, of: ValueType) -> Result<Value, Misuse> {
    match (of, variant.get_type()) {
        (ValueType::Int(_), VariantType::FLOAT) => Ok(Value::Float(variant.to())),
        _ => from_variant(variant, "amount", of, &Rules::NONE),
    }
}

fn convert(
    variant: &Variant,
    name: &'static str,
    of: ValueType,
    rules: &Rules,
) -> Result<Value, Misuse> {
    let value = match of {
        ValueType::Bool => relaxed(variant).map(Value::Bool),
        ValueType::Int(_) | ValueType::Enum(_) => whole_number(variant).map(Value::Int),
        ValueType::Float | ValueType::Double => relaxed(variant).map(Value::Float),
        ValueType::Vector => relaxed(variant).map(|vector| Value::Vector(to_vec2(vector))),
        ValueType::IntVector => {
            relaxed(variant).map(|it: Vector2i| Value::IntVector([it.x, it.y].into()))
        }
        ValueType::Vector3 => {
            relaxed(variant).map(|it: Vector3| Value::Vector3(it.to_array().into()))
        }
        ValueType::Color => variant
            .try_to()
            .ok()
            .map(|color| Value::Color(from_color(color))),
        ValueType::Text | ValueType::Name => {
            relaxed::<GString>(variant).map(|text| Value::Text(text.to_string()))
        }
        ValueType::Points => points(variant).map(Value::Points),
        ValueType::Entity if is_null(variant) => Some(Value::Entity(None)),
        ValueType::Entity => {
            handle_of(variant).map(|EntityHandle { entity, .. }| Value::Entity(Some(entity)))
        }
        ValueType::Asset => return resource(variant, name, rules).map(Value::Asset),
    };
    value.ok_or_else(|| wrong_type(name, of, variant))
}

/// Checks a list of positions.
pub fn points(variant: &Variant) -> Option<Vec<Vec2>> {
    if let Some(packed) = as_packed::<Vector2>(variant) {
        return Some(packed.as_slice().iter().copied().map(to_vec2).collect());
    }
    let array = as_array(variant)?;
    array
        .iter_shared()
        .map(|point| relaxed(&point).map(to_vec2))
        .collect()
}

/// Whether it is nil, or an object pointer that never pointed anywhere.
pub fn is_null(variant: &Variant) -> bool {
    variant.is_nil()
        || (variant.get_type() == VariantType::OBJECT && variant.object_id_unchecked().is_none())
}

#[inline]
fn relaxed<T: FromGodot>(variant: &Variant) -> Option<T> {
    variant.try_to().or_else(|_| variant.try_to_relaxed()).ok()
}

/// Godot would turn NaN, or a float that is too large, into some int.
fn whole_number(variant: &Variant) -> Option<i64> {
    match variant.try_to::<f64>() {
        Ok(number) => (number.abs() < i64::MAX as f64).then_some(number as i64),
        Err(_) => relaxed(variant),
    }
}

fn resource(variant: &Variant, name: &'static str, rules: &Rules) -> Result<Asset, Misuse> {
    let classes = if let Hint::Resource(classes) = rules.hint {
        classes
    } else {
        "Resource"
    };
    let fits = |resource: Gd<Resource>| {
        classes
            .split(',')
            .any(|class| is_instance_of(&resource, class))
    };
    match is_null(variant) || variant.try_to().is_ok_and(fits) {
        true => Ok(to_asset(variant)),
        false => Err(wrong_type(
            name,
            format!("a {} or null", classes.replace(',', ", a ")),
            variant,
        )),
    }
}

/// `class` is an engine class or a `class_name`.
fn is_instance_of(resource: &Gd<Resource>, class: &str) -> bool {
    let mut scripts = std::iter::successors(resource.get_script(), |it| it.get_base_script());
    resource.is_class(class) || scripts.any(|script| script.get_global_name() == class)
}
