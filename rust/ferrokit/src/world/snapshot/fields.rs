//! The exported variables of one script component.

use ferrokit_world::Hosted;
use godot::global::var_to_bytes;
use godot::prelude::*;

use crate::runtime::{Misuse, as_array, as_dictionary, deep_copy};
use crate::world::hosting::misuse::endless;
use crate::world::hosting::value::from_asset;
use crate::world::hosting::{Host, ScriptType, attachment_of, handle_of};

/// Copies of their values, in the script's order.
pub(super) struct Fields(pub Vec<Variant>);

impl Fields {
    pub fn read(hosted: &Hosted) -> Result<Self, Misuse> {
        let (Some(script), Ok(object)) = (
            ScriptType::of_hosted(hosted),
            from_asset(&hosted.object).try_to::<Gd<Object>>(),
        ) else {
            return Ok(Self(Vec::new()));
        };
        let copies = script.exported().map(|variable| {
            deep_copy(&object.get(&variable.name)).map_err(|why| endless(&variable.name, why))
        });
        copies.collect::<Result<_, _>>().map(Self)
    }

    /// Sets the variables, with the entities and components in them taken to be `host`'s.
    pub fn write(&self, hosted: &Hosted, host: &Host) -> Result<(), Misuse> {
        let (Some(script), Ok(mut object)) = (
            ScriptType::of_hosted(hosted),
            from_asset(&hosted.object).try_to::<Gd<Object>>(),
        ) else {
            return Ok(());
        };
        let mut adopt = |value: &Variant| match (handle_of(value), attachment_of(value)) {
            (Some(handle), _) if handle.world != host.id => host.entity_object(handle.entity).ok(),
            (_, Some(it)) if it.world != host.id => host.component_object(it.component).ok(),
            _ => None,
        };
        for (variable, value) in script.exported().zip(&self.0) {
            let value = replace(value, &mut adopt).unwrap_or_else(|| value.clone());
            let value = deep_copy(&value).map_err(|why| endless(&variable.name, why))?;
            let value = retyped(value, object.get(&variable.name));
            object.set(&variable.name, &value);
        }
        Ok(())
    }

    /// Bytes that stand for the values in a checksum.
    pub fn digest(&self, host: &Host) -> PackedByteArray {
        let values = self.0.iter().cloned().collect::<VarArray>().to_variant();
        let plain = replace(&values, &mut |value| {
            let number = handle_of(value).and_then(|it| host.world().ok()?.spawn_number(it.entity));
            let is_local = matches!(
                value.get_type(),
                VariantType::OBJECT
                    | VariantType::RID
                    | VariantType::CALLABLE
                    | VariantType::SIGNAL
            );
            is_local.then(|| {
                number
                    .map(|number| (number as i64).to_variant())
                    .unwrap_or_default()
            })
        });
        var_to_bytes(&plain.unwrap_or(values))
    }
}

/// A copy in which `swap` has replaced what it wants to, or `None` when that is nothing.
///
/// The containers around a replaced value lose their element types. The value must be a copy or
/// come from bytes, so that it has an end.
pub(super) fn replace(
    value: &Variant,
    swap: &mut impl FnMut(&Variant) -> Option<Variant>,
) -> Option<Variant> {
    if let Some(swapped) = swap(value) {
        return Some(swapped);
    }
    let mut changed = false;
    let mut inner = |element: Variant| {
        let replaced = replace(&element, swap);
        changed |= replaced.is_some();
        replaced.unwrap_or(element)
    };
    let copy = match as_array(value) {
        Some(array) => array
            .iter_shared()
            .map(inner)
            .collect::<VarArray>()
            .to_variant(),
        None => {
            let (dictionary, mut copy) = (as_dictionary(value)?, VarDictionary::new());
            dictionary
                .iter_shared()
                .for_each(|(key, value)| copy.set(&inner(key), &inner(value)));
            copy.to_variant()
        }
    };
    changed.then_some(copy)
}

/// Gives an untyped container the element types of the variable's present value, without which a
/// typed variable would refuse it.
fn retyped(value: Variant, present: Variant) -> Variant {
    let is_container = matches!(
        value.get_type(),
        VariantType::ARRAY | VariantType::DICTIONARY
    );
    let is_typed = |container: &Variant| container.call("is_typed", &[]).booleanize();
    if !is_container
        || value.get_type() != present.get_type()
        || is_typed(&value)
        || !is_typed(&present)
    {
        return value;
    }
    let typed = present.call("duplicate", &[]);
    typed.call("assign", &[value]);
    typed
}
