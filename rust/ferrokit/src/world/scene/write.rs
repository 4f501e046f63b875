//! From a world to the data of a scene.

use ferrokit_save::Error;
use ferrokit_world::{AnyComponent, Entity, Hosted, Template, TileMapBody, TypeKey, Value, World};
use godot::prelude::*;

use super::data::{Within, copy};
use super::kind::Kind;
use super::scripts::Layouts;
use super::{
    COMPONENTS, ENTITIES, FORMAT, NAME, NODE, SETTINGS, UUID, VERSION, nodes, numbers, settings,
};
use crate::runtime::{Misuse, has_csharp_script, to_gstring};
use crate::world::entity_node;
use crate::world::hosting::value::{from_asset, plain_to_variant};
use crate::world::hosting::{Host, ScriptType, handle_of};

/// A world as plain containers.
///
/// What no file can hold, such as a texture that was made at run time, is in it as the object
/// itself. The data thus still works in memory, and a save of it fails instead of losing something.
pub(super) struct Written {
    pub data: VarDictionary,
    /// Refuses the first script without a `class_name`, in better words than a serializer has.
    pub scripts: ferrokit_save::Result<()>,
    /// Refuses the first variable that no copy can hold, which `data` then lacks.
    pub variables: ferrokit_save::Result<()>,
}

pub(super) fn write(host: &Host) -> Result<Written, Misuse> {
    entity_node::move_entities(host);
    // Copied first, since a script's getter may change the world.
    let (entities, settings) = {
        let world = host.world()?;
        let entities: Vec<_> = world.entities(TypeKey::ANY).collect();
        (entities, world.settings())
    };
    let mut writer = Writer {
        host,
        layouts: Layouts::default(),
        scripts: Ok(()),
        variables: Ok(()),
    };
    let mut list = VarArray::new();
    for entity in entities {
        if is_written(&*host.world()?, entity) {
            list.push(&writer.entity(entity, list.len())?.to_variant());
        }
    }
    let mut data = VarDictionary::new();
    data.set(FORMAT, VERSION);
    data.set(SETTINGS, &settings::spell(settings).to_variant());
    data.set(ENTITIES, &list.to_variant());
    Ok(Written {
        data,
        scripts: writer.scripts,
        variables: writer.variables,
    })
}

struct Writer<'a> {
    host: &'a Host,
    layouts: Layouts,
    scripts: ferrokit_save::Result<()>,
    variables: ferrokit_save::Result<()>,
}

impl Writer<'_> {
    fn entity(&mut self, entity: Entity, index: usize) -> Result<VarDictionary, Misuse> {
        let mut data = VarDictionary::new();
        let world = self.host.world()?;
        if !world.name(entity)?.is_empty() {
            data.set(NAME, &to_gstring(world.name(entity)?));
        }
        data.set(UUID, &self::uuid(&world, entity));
        let mut templates = vec![world.transform(entity)?.into()];
        for (component, part) in world.parts(entity)? {
            templates.push(match part.hosted() {
                Some(hosted) => Template::Hosted(hosted.clone()),
                None => Template::Native(world.read(component)?.boxed()),
            });
        }
        drop(world);
        if let Some(path) = nodes::path(self.host, entity) {
            data.set(NODE, &path.to_variant());
        }

        let mut components = VarArray::new();
        for template in &templates {
            let (class, fields) = match template {
                Template::Native(it) => (it.dyn_class().name.to_variant(), self.native(&**it)?),
                Template::Hosted(it) => self.script(it, index)?,
            };
            let mut component = VarDictionary::new();
            component.set(&class, &fields.to_variant());
            components.push(&component.to_variant());
        }
        data.set(COMPONENTS, &components.to_variant());
        Ok(data)
    }

    fn native(&self, component: &dyn AnyComponent) -> Result<VarDictionary, Misuse> {
        let class = component.dyn_class();
        // Ferrokit's defaults are part of the format. A game may change its own in the next patch.
        let defaults = class.name.starts_with("Kit").then(|| class.instantiate());
        let mut fields = VarDictionary::new();
        for (index, field) in class.public_fields() {
            let data = match component.field(index) {
                value
                    if defaults
                        .as_ref()
                        .is_some_and(|it| is_same(&it.field(index), &value)) =>
                {
                    continue;
                }
                Value::Float(number) => numbers::shortest(number as f32).to_variant(),
                Value::Entity(Some(entity)) => uuid(&*self.host.world()?, entity),
                value => {
                    Kind::of_field(field).spell(&plain_to_variant(&value), &|_| Variant::nil())
                }
            };
            fields.set(field.name, &data);
        }
        Ok(fields)
    }

    fn script(
        &mut self,
        hosted: &Hosted,
        entity_index: usize,
    ) -> Result<(Variant, VarDictionary), Misuse> {
        let object = from_asset(&hosted.object).try_to::<Gd<Object>>().ok();
        let Some((script, object)) = object.and_then(|it| Some((it.get_script()?, it))) else {
            return Err(Misuse::new(
                "a component has lost its script",
                "Use remove_component instead of set_script",
            ));
        };
        let layout = self
            .layouts
            .of(&script, &*ScriptType::of(&script)?, &object);
        let entities = |value: &Variant| {
            let uuid = |entity| Some(uuid(&*self.host.world().ok()?, entity));
            handle_of(value)
                .and_then(|handle| uuid(handle.entity))
                .unwrap_or_default()
        };
        let in_entity = |error: Error| {
            Err(error)
                .under(COMPONENTS)
                .at_index(entity_index)
                .under(ENTITIES)
        };
        let mut fields = VarDictionary::new();
        for (name, kind) in layout.names.iter().zip(&layout.kinds) {
            match copy(&object.get(name)).under(name) {
                Ok(value) => fields.set(name.as_str(), &kind.spell(&value, &entities)),
                Err(error) if self.variables.is_ok() => self.variables = in_entity(error),
                Err(_) => {}
            }
        }

        let class = GString::from(&script.get_global_name());
        if !class.is_empty() {
            return Ok((class.to_variant(), fields));
        }
        if self.scripts.is_ok() {
            let name = if has_csharp_script(&object) {
                "[GlobalClass]"
            } else {
                "a class_name"
            };
            let cause = format!(
                "the script {:?} needs {name} to be in a file",
                script.get_path().to_string()
            );
            self.scripts = in_entity(Error::invalid_data(cause));
        }
        Ok((script.to_variant(), fields))
    }
}

/// Whether the entity is alive in this world, and is not one that a tile layer makes again.
fn is_written(world: &World, entity: Entity) -> bool {
    matches!(world.find(entity, TypeKey::of::<TileMapBody>()), Ok(None))
}

/// Null for an entity that the scene does not hold.
fn uuid(world: &World, entity: Entity) -> Variant {
    let uuid = world.uuid(entity).ok();
    uuid.filter(|_| is_written(world, entity))
        .map(|uuid| uuid.to_string().to_variant())
        .unwrap_or_default()
}

/// Unlike `==`, this tells 0 from -0, as a checksum does.
fn is_same(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Float(a), Value::Float(b)) => a.to_bits() == b.to_bits(),
        (Value::Vector(a), Value::Vector(b)) => {
            a.to_array().map(f32::to_bits) == b.to_array().map(f32::to_bits)
        }
        _ => a == b,
    }
}
