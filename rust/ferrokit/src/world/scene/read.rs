//! From the data of a scene to a plan of its entities, without touching any world.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ferrokit_save::{Error, ErrorKind, Result};
use ferrokit_world::declare::{ValueType, classes, find_class};
use ferrokit_world::{Class, Template, Uuid};
use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::data::{Within, expected, fields, list, pairs, string, suggestion, text, whole_number};
use super::kind::Kind;
use super::plan::{Directory, NativeLink, Plan, Planned, ScriptLink};
use super::scripts::{self, Layouts};
use super::{COMPONENTS, ENTITIES, FORMAT, NAME, NODE, SETTINGS, UUID, VERSION, settings};
use crate::runtime::Misuse;
use crate::world::hosting::ScriptType;
use crate::world::hosting::value::from_variant;

/// This loads resources, and runs the constructors and setters of script components.
pub(super) fn read(data: &Variant) -> Result<Plan> {
    check_version(data)?;
    let (mut plan, mut reader) = (Plan::default(), Reader::default());
    fields(
        data,
        "a scene",
        &[FORMAT, SETTINGS, ENTITIES],
        |index, value| {
            match index {
                1 => plan.settings = Some(settings::read(value)?),
                2 => plan.entities = list(value, |entity| reader.entity(entity))?,
                _ => {}
            }
            Ok(())
        },
    )?;
    plan.directory = Directory::of(&plan.entities)?;
    Ok(plan)
}

/// Comes first, since a newer version may have anything else.
fn check_version(data: &Variant) -> Result<()> {
    let mut entries = pairs(data).unwrap_or_default().into_iter();
    let Some((_, version)) = entries.find(|(key, _)| text(key).as_deref() == Some(FORMAT)) else {
        return Err(Error::corrupt(format_args!(
            "this is no scene, since it lacks \"{FORMAT}\": {VERSION}"
        )));
    };
    let checked = match whole_number(&version) {
        Ok(1..=VERSION) => Ok(()),
        Ok(newer) if newer > VERSION => Err(Error::new(
            ErrorKind::Newer,
            format_args!("the scene has version {newer}, and this Ferrokit reads up to {VERSION}"),
        )),
        _ => Err(expected(format_args!("the version {VERSION}"), &version)),
    };
    checked.under(FORMAT)
}

#[derive(Default)]
struct Reader {
    layouts: Layouts,
    /// Listed when the first name that is no Rust class comes up.
    script_paths: Option<FxHashMap<String, String>>,
    scripts: FxHashMap<String, Gd<Script>>,
}

impl Reader {
    fn entity(&mut self, data: &Variant) -> Result<Planned> {
        if data.is_nil() {
            return Err(expected("an entity", data));
        }
        let mut entity = Planned::default();
        fields(
            data,
            "an entity",
            &[NAME, UUID, NODE, COMPONENTS],
            |index, value| {
                match index {
                    _ if value.is_nil() => {}
                    0 => entity.name = string(value)?,
                    1 => {
                        let uuid = text(value).and_then(|it| Uuid::parse_str(&it).ok());
                        entity.uuid = Some(uuid.ok_or_else(|| expected("a UUID", value))?);
                    }
                    2 => {
                        entity.node = Some(
                            Kind::Builtin(VariantType::NODE_PATH)
                                .read(value, &no_entity)?
                                .to(),
                        )
                    }
                    _ => drop(list(value, |component| {
                        self.component(component, &mut entity)
                    })?),
                }
                Ok(())
            },
        )?;
        Ok(entity)
    }

    /// Adds `Class`, or `Class: {fields}`, to an entity.
    fn component(&mut self, data: &Variant, entity: &mut Planned) -> Result<()> {
        let (class, values) = match (text(data), pairs(data).as_deref()) {
            (Some(_), _) => (data.clone(), Variant::nil()),
            (_, Ok([only])) => only.clone(),
            (_, Ok([(first, _), (second, _), ..])) => {
                let cause = format!(
                    "expected one class, found {first} and {second} (indent the fields under their class)"
                );
                return Err(Error::invalid_data(cause));
            }
            _ => return Err(expected("a component's class and its fields", data)),
        };
        let name = class.stringify().to_string();
        let template = match find_class(&name) {
            Some(class) => native(class, &values, entity),
            None => {
                let script = class.try_to().or_else(|_| self.find_script(&name))?;
                self.script(&script, &name, &values, entity)
            }
        };
        entity.components.push(template.under(&name)?);
        Ok(())
    }

    fn find_script(&mut self, name: &str) -> Result<Gd<Script>> {
        let paths = self
            .script_paths
            .get_or_insert_with(crate::world::hosting::project_components);
        let Some(path) = paths.get(name) else {
            let native = classes().into_iter().map(|class| class.name);
            let hint = suggestion(
                name,
                paths
                    .keys()
                    .map(String::as_str)
                    .chain(native.map(|it| it as &str)),
            );
            return Err(Error::invalid_data(format_args!(
                "there is no component {name:?}{hint}"
            )));
        };
        Ok(match self.scripts.entry(name.to_owned()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => new.insert(scripts::load(path)?).clone(),
        })
    }

    fn script(
        &mut self,
        script: &Gd<Script>,
        class: &str,
        values: &Variant,
        entity: &mut Planned,
    ) -> Result<Template> {
        if script.is_abstract() {
            return Err(Error::invalid_data(format_args!(
                "{class} is only a base class"
            )));
        }
        let of = ScriptType::of(script).map_err(refusal)?;
        let mut object = of.instantiate().map_err(refusal)?;
        let layout = self.layouts.of(script, &of, &object);
        let names: Vec<_> = layout.names.iter().map(String::as_str).collect();
        fields(values, class, &names, |field, data| {
            if layout.kinds[field].holds_entities() {
                entity.script_links.push(ScriptLink {
                    component: entity.components.len(),
                    class: class.to_owned(),
                    object: object.clone(),
                    layout: Rc::clone(&layout),
                    field,
                    data: super::data::copy(data)?,
                });
            } else {
                object.set(names[field], &layout.kinds[field].read(data, &no_entity)?);
            }
            Ok(())
        })?;
        Ok(Template::Hosted(of.host(&object)))
    }
}

fn native(class: &'static Class, values: &Variant, entity: &mut Planned) -> Result<Template> {
    let mut component = class.instantiate();
    let (indices, names): (Vec<_>, Vec<_>) = class
        .public_fields()
        .map(|(index, it)| (index, it.name))
        .unzip();
    fields(values, class.name, &names, |position, data| {
        let (index, field) = (indices[position], &class.fields[indices[position]]);
        if field.value_type == ValueType::Entity && !data.is_nil() {
            let target = text(data).ok_or_else(|| expected("an entity's UUID or name", data))?;
            let component = entity.components.len();
            entity.native_links.push(NativeLink {
                component,
                class,
                field: index,
                target,
            });
            return Ok(());
        }
        let variant = Kind::of_field(field).read(data, &no_entity)?;
        let value =
            from_variant(&variant, field.name, field.value_type, &field.rules).map_err(refusal)?;
        component
            .set_field(index, value)
            .map_err(Error::invalid_data)
    })?;
    Ok(Template::Native(component))
}

/// For the kinds that hold none.
fn no_entity(_: &str) -> Result<Variant> {
    Ok(Variant::nil())
}

fn refusal(misuse: Misuse) -> Error {
    Error::invalid_data(misuse.to_string().trim_end_matches('.'))
}
