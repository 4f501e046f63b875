//! Reads and writes a row of a world through the variables of its `KitData` proxy.

use ferrokit_world::PlainField;
use ferrokit_world::declare::{Field, ValueType};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

use super::data_type::{DataProxy, DataType, Shortcut};
use super::{reload, script};
use crate::runtime::{Misuse, require_main_thread, set_property, zero};
use crate::world::classdb::{Plain, ScriptInstance};
use crate::world::hosting::field_type::type_of;
use crate::world::hosting::handle::{DATA_CLASS, detached_object, nobody};
use crate::world::hosting::host::Host;
use crate::world::hosting::value::from_variant;

impl ScriptInstance for DataProxy {
    #[inline(always)]
    fn get_plain(&self, name: &StringName) -> Option<Plain> {
        Some(match self.data_type.newest().shortcut(name)? {
            Shortcut::Bool(field) => Plain::Bool(self.load(field)?),
            Shortcut::Int(field) => Plain::Int(self.load(field)?),
            Shortcut::Float(field) => Plain::Float(self.load(field)?),
            Shortcut::Vector(field) => Plain::Vector(Vector2::from_array(self.load(field)?)),
            Shortcut::None => return None,
        })
    }

    #[inline(always)]
    fn set_plain(&self, name: &StringName, value: Plain) -> Option<()> {
        match (self.data_type.newest().shortcut(name)?, value) {
            (Shortcut::Bool(field), Plain::Bool(value)) => self.store(field, value),
            (Shortcut::Int(field), Plain::Int(value)) => self.store(field, value),
            (Shortcut::Float(field), Plain::Float(value)) => self.store(field, value),
            (Shortcut::Float(field), Plain::Int(value)) => self.store(field, value as f64),
            (Shortcut::Vector(field), Plain::Vector(value)) => self.store(field, value.to_array()),
            _ => None,
        }
    }

    fn get(&self, name: &StringName) -> Option<Variant> {
        let data_type = self.with_member(name)?;
        let Some(index) = data_type.field_index(name) else {
            return Some(data_type.script().get(name));
        };
        let read = || {
            let host = Host::find(self.attachment.world)?;
            let value = host.world()?.field(self.attachment.component, index)?;
            host.field_variant(&value, data_type.class.fields[index].value_type)
        };
        Some(read().unwrap_or_else(|misuse| {
            report(&misuse, data_type, name);
            stand_in(data_type, index)
        }))
    }

    fn set(&self, name: &StringName, value: &Variant) -> bool {
        // A value of another type may mean that the variable's type was edited.
        let known = self.data_type.newest();
        if known
            .field_index(name)
            .is_some_and(|it| variant_type(known, it) != value.get_type())
        {
            self.current(false);
        }
        let Some(data_type) = self.with_member(name) else {
            return false;
        };
        let Some(index) = data_type.field_index(name) else {
            return set_property(&data_type.script().to_variant(), name, value);
        };
        let write = || -> Result<(), Misuse> {
            let (field, component) = (&data_type.class.fields[index], self.attachment.component);
            let host = Host::find(self.attachment.world)?;
            let value = from_variant(value, field.name, field.value_type, &field.rules)?;
            // Held until the world is no longer borrowed, since freeing a resource runs code.
            let _old = host.world()?.field(component, index)?;
            Ok(host.world()?.set_field(component, index, value)?)
        };
        write().unwrap_or_else(|misuse| report(&misuse, data_type, name));
        true
    }

    fn properties(&self) -> Vec<PropertyInfo> {
        let data_type = self.current(true);
        if !data_type.is_foreign {
            return script::properties(&data_type.script());
        }
        let property = |field: &Field| PropertyInfo {
            usage: PropertyUsageFlags::SCRIPT_VARIABLE | PropertyUsageFlags::EDITOR,
            ..type_of(data_type.class, field.value_type, &field.rules).info(field.name)
        };
        data_type.class.fields.iter().map(property).collect()
    }

    fn is_static_function(&self, name: &StringName) -> bool {
        self.data_type.newest().static_functions.contains(name)
    }
}

impl DataProxy {
    #[inline(always)]
    fn load<T: ferrokit_world::Plain>(&self, field: &PlainField<T>) -> Option<T> {
        Host::try_world(self.attachment.world, |world| {
            world.plain_field(self.attachment.component, *field)
        })
    }

    #[inline(always)]
    fn store<T: ferrokit_world::Plain>(&self, field: &PlainField<T>, value: T) -> Option<()> {
        Host::try_world(self.attachment.world, |world| {
            world.set_plain_field(self.attachment.component, *field, value)
        })
    }

    fn current(&self, is_suspected: bool) -> &DataType {
        if require_main_thread().is_ok() {
            reload::current_class(self.data_type.class, is_suspected);
        }
        self.data_type.newest()
    }

    /// The newest version of the class, if that has a field or a static member of this name.
    fn with_member(&self, name: &StringName) -> Option<&DataType> {
        let has = |it: &&DataType| {
            it.field_index(name).is_some()
                || it.static_values.contains(name)
                || it.static_functions.contains(name)
        };
        // `entity` is the one property of the object's own class that games use.
        let look_harder = || (*name != "entity").then(|| self.current(true)).filter(has);
        Some(self.data_type.newest())
            .filter(has)
            .or_else(look_harder)
    }
}

fn variant_type(data_type: &DataType, index: usize) -> VariantType {
    let field = &data_type.class.fields[index];
    type_of(data_type.class, field.value_type, &field.rules).variant_type()
}

fn report(misuse: &Misuse, data_type: &DataType, name: &StringName) {
    // A script without a `class_name` is named by its file or its fields, which make no label.
    let class = Some(data_type.class.name).filter(|it| !it.contains(['.', '(']));
    misuse.report(&format!("{}.{name}", class.unwrap_or(DATA_CLASS)));
}

/// What a refused read gives. A release export takes the type on trust, and calls methods of null.
fn stand_in(data_type: &DataType, index: usize) -> Variant {
    match data_type.class.fields[index].value_type {
        ValueType::Entity => detached_object(nobody()),
        _ => zero(variant_type(data_type, index)),
    }
}
