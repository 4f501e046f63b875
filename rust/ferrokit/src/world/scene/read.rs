//! From the data of a scene to a plan of its entities, without touching any world.

use std::collections::hash_map::Entry;
use std::rc::Rc;

use ferrokit_save::{Error, ErrorKind, Result, Step, Text, Value};
use ferrokit_world::declare::{ValueType, classes, find_class};
use ferrokit_world::{Class, Template};
use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::data::{
    class_and_fields, entries, entry, expected, find_field, items, string, suggestion, whole_number,
};
use super::directory::{self, Directory, Outside};
use super::fields::{self, Fields};
use super::mistakes::Mistakes;
use super::pace::Pace;
use super::plan::{Link, Plan, Planned};
use super::timers::{self, Progress};
use super::values::{Owner, Values};
use super::variables::{Pending, Variables};
use super::{COMPONENTS, ENTITIES, FORMAT, NAME, NODE, OBJECTS, SETTINGS, UUID, VERSION, settings};
use super::{DESPAWNED_NODES, ENABLED, LAST_TIMER_ID, PARENT, TILES, tiles, versions};
use crate::runtime::Misuse;
use crate::save::shared::Builder;
use crate::world::hosting::value::from_variant;
use crate::world::hosting::{
    ScriptType, data_class, data_class_named, project_components, script_named,
};
use crate::world::state::{Layout, Live, check_chains, for_each_reference};

/// This loads resources, and runs the constructors of script components and of their objects.
pub(super) async fn read(
    data: &Value,
    live: Live,
    outside: Outside,
    mistakes: &Mistakes,
    pace: &Pace,
) -> Result<(Plan, Variables)> {
    let version = check_version(data)?;
    for (key, _) in entries(data)? {
        let known = [
            FORMAT,
            SETTINGS,
            ENTITIES,
            OBJECTS,
            TILES,
            LAST_TIMER_ID,
            DESPAWNED_NODES,
        ]
        .into_iter();
        find_field(key, "a scene", known).map_err(|error| error.within(Step::Key(key.clone())))?;
    }
    let under = |key| move || [Step::key(key)];
    let settings = entry(data, SETTINGS)
        .map(|it| mistakes.within(under(SETTINGS), || settings::read(it, mistakes)));
    let settings = settings.transpose()?;
    let entities = mistakes.within(under(ENTITIES), || {
        items(entry(data, ENTITIES).unwrap_or(&Value::Nil))
    })?;
    let directory = Directory::of(entities, outside, pace).await;
    let directory = directory.map_err(|error| error.within(Step::key(ENTITIES)))?;
    let mut reader = Reader {
        values: Values::new(live, entry(data, OBJECTS), &directory, mistakes)?,
        builder: Builder::new(Live::default()),
        version,
        directory: &directory,
        mistakes,
        classes: FxHashMap::default(),
        fields: FxHashMap::default(),
        pending: Vec::new(),
    };
    let mut planned = Vec::with_capacity(entities.len());
    for (index, data) in entities.iter().enumerate() {
        pace.breathe().await;
        let way = || [Step::key(ENTITIES), Step::Index(index)];
        planned.push(mistakes.within(way, || reader.entity(index, data))?);
    }
    let variables = reader.objects(pace).await?;
    let tiles = entry(data, TILES)
        .map(|it| mistakes.part(|| Step::key(TILES), || tiles::read(it, mistakes)));
    let last_timer_id = entry(data, LAST_TIMER_ID)
        .map(|it| mistakes.part(|| Step::key(LAST_TIMER_ID), || timers::read_id(it)));
    let paths = |data| mistakes.list(data, |_, it| Ok(NodePath::from(string(it)?.as_str())));
    let despawned_nodes = entry(data, DESPAWNED_NODES)
        .map(|it| mistakes.part(|| Step::key(DESPAWNED_NODES), || paths(it)));
    let plan = Plan {
        has_parents: version > 1,
        last_timer_id: last_timer_id.transpose()?.flatten().unwrap_or_default(),
        despawned_nodes: despawned_nodes.transpose()?.flatten().unwrap_or_default(),
        settings,
        entities: planned,
        outside: directory.outside.take(),
        tiles: tiles.transpose()?.flatten().unwrap_or_default(),
    };
    Ok((plan, variables))
}

/// Comes first, since a newer version may have anything else.
fn check_version(data: &Value) -> Result<i64> {
    let Some(version) = entry(data, FORMAT) else {
        return Err(Error::corrupt(format_args!(
            "this is no scene, since it lacks \"{FORMAT}\": {VERSION}"
        )));
    };
    let checked = match whole_number(version) {
        Ok(known @ 1..=VERSION) => Ok(known),
        Ok(newer) if newer > VERSION => Err(Error::new(
            ErrorKind::Newer,
            format_args!("the scene has version {newer}, and this Ferrokit reads up to {VERSION}"),
        )),
        _ => Err(expected(format_args!("the version {VERSION}"), version)),
    };
    checked.map_err(|error| error.within(Step::key(FORMAT)))
}

/// What the name of a component stands for.
#[derive(Clone)]
enum Component {
    Declared(&'static Class),
    Script(Gd<Script>),
}

impl Component {
    fn of_script(script: Gd<Script>) -> Result<Self> {
        if script.is_abstract() {
            let name = script.get_global_name();
            return Err(Error::invalid_data(format_args!(
                "{name} is only a base class"
            )));
        }
        Ok(data_class(&script)
            .map_err(refusal)?
            .map_or(Self::Script(script), Self::Declared))
    }
}

struct Reader<'a> {
    values: Values<'a>,
    /// For the fields of declared components.
    builder: Builder<Live>,
    version: i64,
    directory: &'a Directory,
    mistakes: &'a Mistakes,
    classes: FxHashMap<Text, Result<Component>>,
    fields: FxHashMap<ferrokit_world::TypeKey, Rc<Fields>>,
    pending: Vec<Pending>,
}

impl Reader<'_> {
    fn entity(&mut self, index: usize, data: &Value) -> Result<Planned> {
        if *data == Value::Nil {
            return Err(expected("an entity", data));
        }
        let (mut entity, mistakes) = (Planned::default(), self.mistakes);
        entity.family.is_child = entry(data, PARENT).is_some_and(|it| *it != Value::Nil);
        let known = [NAME, UUID, NODE, PARENT, ENABLED, COMPONENTS].into_iter();
        mistakes.fields(data, "an entity", known, |key, value| {
            match (key, value) {
                (_, Value::Nil) => {}
                (0, _) => entity.name = string(value)?,
                (1, _) => entity.uuid = Some(directory::uuid(value)?),
                (2, Value::NodePath(_)) => {
                    entity.node = Some(self.builder.variant(value.clone())?.to())
                }
                (2, _) => {
                    entity.node = Some(self.builder.variant(Value::NodePath(string(value)?))?.to())
                }
                (3, _) => entity.family.parent = Some(self.directory.find(value)?),
                (4, _) => entity.family.read_enabled(value)?,
                _ => {
                    _ = mistakes.list(value, |place, data| {
                        self.component([index, place], data, &mut entity)
                    })?
                }
            }
            Ok(())
        })?;
        Ok(entity)
    }

    /// Adds a component to an entity, given the indices of both in the data.
    fn component(
        &mut self,
        [index, place]: [usize; 2],
        data: &Value,
        entity: &mut Planned,
    ) -> Result<()> {
        let (key, entries) = class_and_fields(data)?;
        let fields = &*Progress::fields_in(entries);
        let class = match self.values.given_script(key) {
            Some(script) => Component::of_script(script)?,
            None => match self.classes.entry(string(key)?) {
                Entry::Occupied(known) => known.get().clone()?,
                Entry::Vacant(new) => {
                    let found = find_component(new.key());
                    new.insert(found).clone()?
                }
            },
        };
        let step = || Step::Key(key.clone());
        let template = self.mistakes.within(
            || [step()],
            || match class {
                Component::Declared(class) => self.declared(class, fields, place, entity),
                Component::Script(script) => {
                    let way = [
                        Step::key(ENTITIES),
                        Step::Index(index),
                        Step::key(COMPONENTS),
                        Step::Index(place),
                        step(),
                    ];
                    self.script(&script, fields, way.into())
                }
            },
        )?;
        let earlier = entity.progress.iter().flat_map(|(_, it)| &it.timers);
        let mut ids = FxHashSet::from_iter(earlier.map(|it| it.id));
        let read = || Progress::read(entries, &template, |id| !ids.insert(id), self.mistakes);
        let progress = self.mistakes.within(|| [step()], read)?;
        (entity.progress).extend((!progress.is_empty()).then_some((place, progress)));
        entity.components.push(template);
        entity.places.push(place);
        Ok(())
    }

    fn declared(
        &mut self,
        class: &'static Class,
        data: &Value,
        place: usize,
        entity: &mut Planned,
    ) -> Result<Template> {
        let mut component = versions::defaults(class, self.version);
        let fields = self
            .fields
            .entry(class.key())
            .or_insert_with(|| fields::of(class).into())
            .clone();
        let names = fields.iter().map(|(_, field, _)| field.name);
        self.mistakes
            .fields(data, class.name, names, |position, data| {
                let (index, field, declared) = &fields[position];
                if field.value_type == ValueType::Entity && *data != Value::Nil {
                    let target = self.directory.find(data)?;
                    entity.links.push(Link {
                        place,
                        class,
                        field: *index,
                        target,
                    });
                    return Ok(());
                }
                let variant = match self.values.declared(data, declared)? {
                    Value::Reference(thing) => self.values.live.things[thing as usize].clone(),
                    plain => self.builder.variant(plain)?,
                };
                let value = from_variant(&variant, field.name, field.value_type, &field.rules);
                (entity.family)
                    .set_field(&mut *component, *index, value.map_err(refusal)?)
                    .map_err(Error::invalid_data)
            })?;
        Ok(Template::Native(component))
    }

    fn script(&mut self, script: &Gd<Script>, data: &Value, way: Rc<[Step]>) -> Result<Template> {
        let script_type = ScriptType::of(script).map_err(refusal)?;
        let object = script_type.instantiate().map_err(refusal)?;
        let layout = Layout::of(&object)
            .ok_or_else(|| Error::invalid_data("the script's _init removes it"))?;
        let owner = Owner {
            layout,
            object: object.to_variant(),
        };
        self.variables(&owner, &owner, data, way)?;
        Ok(Template::Hosted(script_type.host(&object)))
    }

    fn variables(
        &mut self,
        owner: &Owner,
        component: &Owner,
        data: &Value,
        way: Rc<[Step]>,
    ) -> Result<()> {
        let class = match way.last() {
            Some(Step::Key(Value::String(class))) => class.clone(),
            _ => owner.layout.label().into(),
        };
        let names = owner.layout.variables.iter().map(|it| it.name.as_str());
        self.mistakes.fields(data, &class, names, |variable, data| {
            let value = self.values.variable(data, owner, variable, component)?;
            self.pending.push(Pending {
                owner: owner.clone(),
                variable,
                value,
                way: way.clone(),
            });
            Ok(())
        })
    }

    /// Reads the objects that the components have led to, and then those that these lead to.
    async fn objects(mut self, pace: &Pace) -> Result<Variables> {
        let mut groups = vec![std::mem::take(&mut self.pending)];
        let mut indices = FxHashMap::default();
        while !self.values.made.is_empty() {
            for made in std::mem::take(&mut self.values.made) {
                pace.breathe().await;
                let mistakes = self.mistakes;
                let read = || {
                    self.variables(
                        &made.owner,
                        &made.component,
                        made.fields,
                        made.way.clone().into(),
                    )
                };
                mistakes.forgive(mistakes.within(|| made.way.clone(), read))?;
                indices.insert(made.thing, groups.len() - 1);
                groups.push(std::mem::take(&mut self.pending));
            }
        }
        check_chains(groups[1..].iter().map(|variables| {
            let mut held = Vec::new();
            for Pending { value, .. } in variables {
                for_each_reference(value, &mut |thing| held.extend(indices.get(&thing)));
            }
            held
        }))?;
        let Values {
            live,
            entities,
            undo,
            ..
        } = self.values;
        Ok(Variables::new(
            groups.into_iter().rev().flatten().collect(),
            live,
            entities,
            undo,
        ))
    }
}

/// This is all the code that a scene can name as a component.
fn find_component(name: &str) -> Result<Component> {
    if let Some(class) = find_class(name) {
        return Ok(Component::Declared(class));
    }
    if let Some(script) = script_named(name) {
        return Component::of_script(script);
    }
    let class = data_class_named(name).map_err(refusal)?;
    class.map(Component::Declared).ok_or_else(|| {
        let scripts = project_components();
        if let Some(path) = scripts.get(name) {
            return Error::invalid_data(format_args!("the script {path} cannot be loaded"));
        }
        let declared = classes().into_iter().map(|class| class.name as &str);
        let hint = suggestion(name, scripts.keys().map(String::as_str).chain(declared));
        Error::invalid_data(format_args!("there is no component {name:?}{hint}"))
    })
}

pub(super) fn refusal(misuse: Misuse) -> Error {
    Error::invalid_data(misuse.to_string().trim_end_matches('.'))
}
