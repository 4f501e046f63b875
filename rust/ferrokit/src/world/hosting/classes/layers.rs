//! The two methods that come with each field of layers, such as `set_collision_mask_value`.

use ferrokit_world::Class;
use ferrokit_world::declare::{Field, FieldType, Hint, Rules, ValueType};
use godot::prelude::*;

use super::fields::{get, set};
use crate::runtime::Misuse;
use crate::world::classdb::{ClassSpec, Parameter, Type};
use crate::world::hosting::handle::ComponentData;
use crate::world::hosting::value::from_variant;

/// Whether a field gets them. It does not if its class declares either method itself.
pub fn has_layer_methods(class: &'static Class, field: &Field) -> bool {
    let names = method_names(field);
    let mut methods = class.lineage().flat_map(|it| &it.methods);
    matches!(
        (field.rules.hint, field.value_type),
        (Hint::Layers, ValueType::Int(_))
    ) && !methods.any(|method| names.iter().any(|it| it == method.name))
}

fn method_names(field: &Field) -> [String; 2] {
    ["get", "set"].map(|verb| format!("{verb}_{}_value", field.name))
}

/// They go through the property, so they work on templates too.
pub fn add_methods(spec: &mut ClassSpec<ComponentData>, index: usize, field: &'static Field) {
    let [getter, setter] = method_names(field);
    let number = || Parameter::new("layer_number", Type::Builtin(VariantType::INT));
    let flag = || Type::Builtin(VariantType::BOOL);
    let bits = move |this: &ComponentData| get(this, index).map(|it| it.to::<i64>());
    spec.method(
        &getter,
        "Whether the layer `layer_number`, from 1 to 32, is turned on in the property of this name.",
        [number()],
        flag(),
        move |this, arguments| Ok((bits(this)? & bit(arguments[0])? != 0).to_variant()),
    );
    spec.method(
        &setter,
        "Turns the layer `layer_number`, from 1 to 32, on or off in the property of this name.",
        [number(), Parameter::new("value", flag())],
        Type::Void,
        move |this, arguments| {
            let (old, bit) = (bits(this)?, bit(arguments[0])?);
            let value = from_variant(arguments[1], "value", ValueType::Bool, &Rules::NONE)?;
            let new = match Rules::NONE.accept("value", value)? {
                true => old | bit,
                false => old & !bit,
            };
            set(this, index, field, &new.to_variant()).map(|()| Variant::nil())
        },
    );
}

fn bit(number: &Variant) -> Result<i64, Misuse> {
    let (rules, of) = (Rules::NONE.range(1.0, 32.0), i32::TYPE);
    let number: i32 = rules.accept(
        "layer_number",
        from_variant(number, "layer_number", of, &rules)?,
    )?;
    Ok(1 << (number - 1))
}
