//! Script components in a scene: loading them, and their exported variables.

use std::rc::Rc;

use ferrokit_save::{Error, Result};
use godot::classes::{ResourceLoader, Script};
use godot::obj::EngineEnum;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use rustc_hash::FxHashMap;

use super::kind::Kind;
use crate::world::hosting::ScriptType;

pub(super) fn load(path: &str) -> Result<Gd<Script>> {
    let script = ResourceLoader::singleton()
        .load(path)
        .and_then(|it| it.try_cast().ok());
    script.ok_or_else(|| Error::invalid_data(format_args!("the script {path} cannot be loaded")))
}

/// A script's exported variables.
pub(super) struct Layout {
    pub names: Vec<String>,
    pub kinds: Vec<Kind>,
}

/// The layouts of the scripts that one scene has.
#[derive(Default)]
pub(super) struct Layouts(FxHashMap<InstanceId, Rc<Layout>>);

impl Layouts {
    /// `object` is any instance, and shows the element types of the script's containers.
    pub fn of(&mut self, script: &Gd<Script>, of: &ScriptType, object: &Gd<Object>) -> Rc<Layout> {
        let study = || {
            let properties = script.get_script_property_list();
            let variables = of.exported().filter_map(|variable| {
                let name = variable.name.to_string();
                if variable.holds_entities {
                    return Some((name, Kind::of_entities(variable.of)));
                }
                let property = properties
                    .iter_shared()
                    .find(|it| it.get_or_nil("name").to_string() == name)?;
                let text = |key| property.get_or_nil(key).to_string();
                let has_hint =
                    |hint: PropertyHint| property.get_or_nil("hint") == hint.ord().to_variant();
                // C# names a resource's class only in the hint.
                let class = match text("class_name") {
                    class if class.is_empty() && has_hint(PropertyHint::RESOURCE_TYPE) => {
                        text("hint_string")
                    }
                    class => class,
                };
                let kind = match variable.of {
                    VariantType::INT if has_hint(PropertyHint::ENUM) => {
                        Kind::of_enum_hint(&text("hint_string"))
                    }
                    declared => Kind::of_variable(declared, &class, &object.get(&variable.name)),
                };
                Some((name, kind))
            });
            let (names, kinds) = variables.unzip();
            Rc::new(Layout { names, kinds })
        };
        self.0
            .entry(script.instance_id())
            .or_insert_with(study)
            .clone()
    }
}
