//! What the editor's inspector, handles and debugger tab ask about components and entities.

use ferrokit_world::declare::{ValueType, classes};
use ferrokit_world::{Entity, Part, TypeKey, World};
use godot::classes::Script;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::KitWorld2D;
use super::hosting::value::{from_variant, to_vector2};
use super::hosting::{Host, ScriptType, check_data_script, native_template, with_template};
use crate::runtime::{OrReport, require_main_thread};

#[godot_api(secondary)]
impl KitWorld2D {
    // The summaries of the components that are declared in Rust and can be made, by name.
    #[func]
    fn _list_component_classes() -> VarDictionary {
        let mut summaries = VarDictionary::new();
        for class in classes().into_iter().filter(|class| !class.is_abstract) {
            let lines = class.doc.trim().lines().map(str::trim);
            let summary: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            summaries.set(class.name, summary.join(" "));
        }
        summaries
    }

    #[func]
    fn _is_repeatable(name: GString) -> bool {
        (classes().iter()).any(|class| class.is_repeatable && name == class.name)
    }

    // Whether a declared component would take this value, without the error of a refusal.
    #[func]
    fn _accepts(component: Variant, field: GString, value: Variant) -> bool {
        let attempt = || {
            let mut copy = native_template(&component).ok()??;
            let (index, field) = copy.dyn_class().find_field(&field.to_string())?;
            let value = from_variant(&value, field.name, field.value_type, &field.rules).ok()?;
            copy.set_field(index, value).ok()
        };
        attempt().is_some()
    }

    // Why a world would refuse a `KitData` script. Empty for any other.
    #[func]
    fn _check_data_script(script: Gd<Script>) -> GString {
        let refusal = check_data_script(&script).err();
        refusal
            .map(|it| GString::from(&it.to_string()))
            .unwrap_or_default()
    }

    // The fields of a declared component that name an entity, which a node can pick.
    #[func]
    fn _list_entity_fields(component: Variant) -> PackedStringArray {
        entity_fields(&component)
            .into_iter()
            .map(GString::from)
            .collect()
    }

    #[func]
    fn _list_worlds() -> Array<Gd<Node2D>> {
        require_main_thread().or_report("KitWorld2D._list_worlds");
        Host::all().iter().filter_map(|host| host.node()).collect()
    }

    // The oldest entities whose name, UUID or components hold `filter`, each after its ancestors, at most
    // `limit` in all.
    #[func(gd_self)]
    fn _list_entities(this: Gd<Self>, filter: GString, limit: i64) -> Array<VarDictionary> {
        let filter = filter.to_string().to_lowercase();
        let list = |host: &Host| {
            let world = host.world()?;
            let mut listed = FxHashSet::default();
            let rows = (world.entities_with_disabled(TypeKey::ANY))
                .filter(|it| filter.is_empty() || row(&world, *it, &filter).is_some())
                .flat_map(|it| rows_down_to(&world, it, &mut listed));
            Ok(rows.take(usize::try_from(limit).unwrap_or(0)).collect())
        };
        Self::call(this, "_list_entities", list).unwrap_or_default()
    }
}

pub(super) fn entity_fields(template: &Variant) -> Vec<&'static str> {
    let class = with_template(template, |it| it.dyn_class());
    let fields = class.into_iter().flat_map(|it| it.public_fields());
    let fields = fields.filter(|(_, it)| it.value_type == ValueType::Entity);
    fields.map(|(_, it)| it.name).collect()
}

/// The rows of an entity and of the ancestors that have none yet, from the top down.
fn rows_down_to(
    world: &World,
    entity: Entity,
    listed: &mut FxHashSet<Entity>,
) -> Vec<VarDictionary> {
    let line = std::iter::successors(Some(entity), |it| world.parent(*it).ok()?);
    let mut rows = Vec::from_iter(
        line.take_while(|it| listed.insert(*it))
            .filter_map(|it| row(world, it, "")),
    );
    rows.reverse();
    rows
}

fn row(world: &World, entity: Entity, filter: &str) -> Option<VarDictionary> {
    let (name, uuid) = (world.name(entity).ok()?, world.uuid(entity).ok()?);
    let parts = world.parts(entity).ok()?;
    let components: Vec<_> = parts.filter_map(|(_, part)| type_name(part)).collect();
    // A tile map can have thousands of colliders.
    let runs = components
        .chunk_by(|a, b| a == b)
        .map(|run| match run.len() {
            1 => run[0].clone(),
            count => format!("{} ×{count}", run[0]),
        });
    let (components, uuid) = (runs.collect::<Vec<_>>().join(", "), uuid.to_string());
    let holds = |text: &str| text.to_lowercase().contains(filter);
    let position = to_vector2(world.transform(entity).ok()?.position);
    let parent = (world.parent(entity).ok()?).and_then(|it| world.uuid(it).ok());
    (holds(name) || holds(&components) || uuid.starts_with(filter)).then(|| {
        vdict! {
            "uuid" => uuid,
            "name" => name,
            "position" => position,
            "components" => components,
            "parent" => parent.map(|it| it.to_string()).unwrap_or_default(),
            "enabled" => world.is_enabled(entity) == Ok(true),
            "active" => world.is_active(entity.slot),
        }
    })
}

fn type_name(part: Part) -> Option<String> {
    if let Some(class) = part.class() {
        return Some(class.name.to_owned());
    }
    let script = ScriptType::of_hosted(part.hosted()?)?.script()?;
    Some(match script.get_global_name() {
        name if name.is_empty() => script.get_path().get_file().to_string(),
        name => name.to_string(),
    })
}
