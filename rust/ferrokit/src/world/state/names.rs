//! What files and bytes call the classes of the objects in a component.
//!
//! A name never decides which script is loaded. The classes are listed first, from the component's
//! own declarations, and a name can only pick one of those.

use std::cell::OnceCell;
use std::collections::VecDeque;
use std::sync::Arc;

use ferrokit_save::{Error, Result, Text};
use godot::classes::{ProjectSettings, Script};
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::layout::{Class, Layout};
use super::{Purpose, Referent, State, csharp};
use crate::save::shared::{GENERATOR, registered_classes};
use crate::world::hosting::{ScriptType, WorldId, script_named};

/// The classes of each component, for one conversion.
#[derive(Default)]
pub(in crate::world) struct Names {
    project: OnceCell<Project>,
    by_component: FxHashMap<Class, Classes>,
}

impl Names {
    /// The name of a class in `component`, if another run would find the class by it.
    pub fn name(&mut self, component: &Layout, class: &Class) -> Option<Text> {
        match class {
            Class::Generator => Some(GENERATOR.into()),
            Class::Managed(name) => Some(name.clone()),
            Class::Script(id) => self
                .look(component, |classes| classes.names.get(id).cloned())
                .or_else(|| {
                    let name = Gd::<Script>::try_from_instance_id(*id)
                        .ok()?
                        .get_global_name()
                        .to_string();
                    (!name.is_empty()).then(|| script_named(&name).map(|_| name.into()))?
                }),
        }
    }

    /// The script that a name in `component` stands for: that of an object, or another component.
    pub fn script(&mut self, component: &Layout, name: &str) -> Option<Gd<Script>> {
        let found = self.look(component, |classes| classes.scripts.get(name).cloned());
        found.or_else(|| script_named(name))
    }

    /// The class of an object in `component`.
    pub fn layout(&mut self, component: &Layout, name: &str) -> Result<Arc<Layout>> {
        let managed = || Layout::known(&Class::Managed(name.into()));
        let layout = (name == GENERATOR)
            .then(Layout::of_generator)
            .or_else(managed)
            .or_else(|| {
                let script = self.look(component, |classes| classes.scripts.get(name).cloned());
                script.map(|it| Layout::of_script(&it))
            });
        let is_plain = !name.contains('\0');
        let make = || Layout::of_managed(&is_plain.then(|| csharp::make(name, &Variant::nil()))??);
        layout
            .or_else(make)
            .filter(|it| it.is_object)
            .ok_or_else(|| {
                Error::invalid_data(format_args!(
                    "{} declares no class {name:?}, and none is registered (see register_class)",
                    component.label()
                ))
            })
    }

    fn look<T>(&mut self, component: &Layout, find: impl Fn(&Classes) -> Option<T>) -> Option<T> {
        let (project, script) = (self.project.get_or_init(Project::list), component.script()?);
        let classes = self.by_component.entry(component.class.clone());
        let classes = classes.or_insert_with(|| Classes::declared_by(&script, project));
        // That runs the component's `_init`, so it waits until a name is missing.
        find(classes).or_else(|| {
            classes.add_initial_objects(component, project);
            find(classes)
        })
    }
}

/// The base and the path of each script that has a `class_name`, from the editor's index.
struct Project(Vec<[String; 3]>);

impl Project {
    fn list() -> Self {
        let list = ProjectSettings::singleton().get_global_class_list();
        let entry =
            |it: VarDictionary| ["class", "base", "path"].map(|key| it.get_or_nil(key).to_string());
        Self(list.iter_shared().map(entry).collect())
    }

    /// The scripts of a class and of those that extend it, if its objects are state.
    fn family(&self, name: &str) -> Vec<Gd<Script>> {
        let lineage = |name| {
            let base = |name: &&str| Some(self.0.iter().find(|it| it[0] == **name)?[1].as_str());
            // Scripts that extend each other in a circle are listed too.
            std::iter::successors(Some(name), base).take(self.0.len() + 2)
        };
        let engine_class = lineage(name).skip(1).last();
        if !engine_class.is_some_and(|it| ["RefCounted", "Resource", GENERATOR].contains(&it)) {
            return Vec::new();
        }
        let members = self
            .0
            .iter()
            .filter(|it| lineage(&it[0]).any(|base| base == name));
        members
            .filter_map(|[_, _, path]| try_load(path).ok())
            .collect()
    }
}

/// The classes that the objects in one component may have.
#[derive(Default)]
struct Classes {
    scripts: FxHashMap<Text, Gd<Script>>,
    names: FxHashMap<InstanceId, Text>,
    /// The names of types that have been looked up in the project.
    types: FxHashSet<String>,
    has_initial_objects: bool,
}

impl Classes {
    fn declared_by(component: &Gd<Script>, project: &Project) -> Self {
        let mut classes = Self::default();
        let mut found =
            classes.mentioned_by(component, &component.get_global_name().to_string(), project);
        if component.is_class("CSharpScript") {
            let scripts = csharp::declared_scripts()
                .into_iter()
                .filter_map(|it| try_load(&it).ok());
            found.extend(scripts.map(|script| (Text::default(), script)));
        }
        found.extend(registered_classes());
        classes.add(found, project);
        classes
    }

    /// Adds the classes of the objects that a new component has, as in `var bag = Bag.new()`.
    fn add_initial_objects(&mut self, component: &Layout, project: &Project) {
        if std::mem::replace(&mut self.has_initial_objects, true) {
            return;
        }
        let script_type = component.script().and_then(|it| ScriptType::of(&it).ok());
        let Some((mut sample, script_type)) =
            script_type.and_then(|it| Some((it.instantiate().ok()?, it)))
        else {
            return;
        };
        let state = State::capture(
            WorldId::NONE,
            [&script_type.host(&sample)].into_iter(),
            Purpose::Initial,
        );
        let state = state.unwrap_or_default();
        let types = state
            .referents
            .iter()
            .filter_map(|referent| match referent {
                Referent::Unfiled(script) => script.try_to().ok(),
                _ => None,
            });
        let objects = state
            .holders
            .iter()
            .skip(1)
            .filter_map(|it| it.layout.script());
        let found = objects.chain(types).map(|script| (Text::default(), script));
        self.add(found.collect(), project);
        // Its objects may hold it in turn, and then it would never be freed.
        if component.script().is_some_and(|it| it.is_class("GDScript")) {
            sample.set_script(Gd::null_arg());
        }
    }

    /// Adds scripts, each with a name for want of a `class_name`, and then all that they mention.
    fn add(&mut self, found: Vec<(Text, Gd<Script>)>, project: &Project) {
        let mut waiting = VecDeque::from(found);
        while let Some((alias, script)) = waiting.pop_front() {
            let base = script.get_instance_base_type();
            if !["RefCounted", "Resource", GENERATOR]
                .iter()
                .any(|it| base == *it)
            {
                continue;
            }
            let names = [
                script.get_global_name().to_string(),
                alias.to_string(),
                script.get_path().to_string(),
            ];
            for name in names.into_iter().filter(|name| !name.is_empty()) {
                let is_free = *self
                    .scripts
                    .entry(name.as_str().into())
                    .or_insert(script.clone())
                    == script;
                if is_free && !self.names.contains_key(&script.instance_id()) {
                    self.names
                        .insert(script.instance_id(), name.as_str().into());
                    waiting.extend(self.mentioned_by(&script, &name, project));
                }
            }
        }
    }

    /// A script's inner classes, the scripts that it preloads, and the types of its variables.
    fn mentioned_by(
        &mut self,
        script: &Gd<Script>,
        name: &str,
        project: &Project,
    ) -> Vec<(Text, Gd<Script>)> {
        let mut found = Vec::new();
        for level in std::iter::successors(Some(script.clone()), |it| it.get_base_script()) {
            let constants = level.get_script_constant_map();
            let inner = |(constant, value): (Variant, Variant)| {
                Some((
                    Text::from(format!("{name}.{constant}")),
                    value.try_to().ok()?,
                ))
            };
            let mut inner = Vec::from_iter(constants.iter_shared().filter_map(inner));
            inner.sort_by(|a: &(Text, Gd<Script>), b| a.0.cmp(&b.0));
            found.extend(inner);
        }
        let properties = script.get_script_property_list();
        let hints = properties
            .iter_shared()
            .flat_map(|it| ["class_name", "hint_string"].map(|key| it.get_or_nil(key).to_string()));
        for hint in hints.chain([name.to_owned()]) {
            for word in hint.split(|it: char| !it.is_alphanumeric() && it != '_') {
                if self.types.insert(word.to_owned()) {
                    found.extend(
                        project
                            .family(word)
                            .into_iter()
                            .map(|it| (Text::default(), it)),
                    );
                }
            }
        }
        found
    }
}
