//! The fields of a node's components, as properties such as `components/KitSprite2D/frame`.
//!
//! They reach the entity's components in a game, and the node's templates in the editor. A field for
//! an entity also takes the path of a node, which is stored with the scene.

use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo, PropertyUsageFlags};

use super::KitEntity2D;
use super::link::Nodes;
use crate::runtime::{Misuse, as_array, get_property, set_property};
use crate::world::hosting::{ComponentType, Host, with_template};

const PREFIX: &str = "components/";

/// What was set before the node had an entity.
#[derive(Default)]
pub(super) struct Assigned {
    /// For each of its entities.
    references: Vec<(StringName, NodePath)>,
    /// For the first one. The templates may be shared with other nodes.
    values: Vec<(StringName, Variant)>,
    has_unresolved: bool,
}

/// `components/TYPE/FIELD` or `components/TYPE/INDEX/FIELD`, taken apart.
struct Field {
    of: String,
    index: usize,
    name: StringName,
}

impl Field {
    fn parse(property: &StringName) -> Option<Self> {
        let property = property.to_string();
        let (of, rest) = property.strip_prefix(PREFIX)?.split_once('/')?;
        let (index, name) = rest.split_once('/').unwrap_or(("0", rest));
        Some(Self {
            of: of.to_owned(),
            index: index.parse().ok()?,
            name: name.into(),
        })
    }
}

#[inline]
pub(super) fn is_field(property: &StringName) -> bool {
    // Each access to a property of the node asks, and this makes no string.
    let mut chars = property.chars().iter();
    PREFIX.chars().all(|it| chars.next() == Some(&it))
}

/// Reports the references that still lead to no entity when a step begins.
pub fn resolve_references(host: &Host) {
    if host.nodes.is_empty() {
        return;
    }
    let waiting = Nodes::of(host).unresolved.take();
    for node in waiting.into_iter().filter_map(KitEntity2D::with_id) {
        for (property, path) in KitEntity2D::set_references(&node, host) {
            Misuse::new(
                format_args!(
                    "\"{path}\", from \"{}\", is no KitEntity2D with an entity in its world",
                    node.get_name()
                ),
                "Pick another node, or clear the path",
            )
            .report(&format!("KitEntity2D.{property}"));
        }
    }
}

/// The names that a template's type goes by, its own first. That is empty without a `class_name`.
fn type_names(template: &Gd<Resource>) -> Vec<String> {
    let scripts = std::iter::successors(template.get_script(), |it| it.get_base_script());
    let struct_name = template.get("StructName");
    let struct_name = (!struct_name.is_nil()).then(|| struct_name.to_string());
    (struct_name.into_iter())
        .chain(scripts.map(|it| it.get_global_name().to_string()))
        .chain([template.get_class().to_string()])
        .collect()
}

impl KitEntity2D {
    /// What it spawns, in that order: the prefab's components that its own do not replace, and those.
    fn templates(&self) -> Vec<Gd<Resource>> {
        let own = Vec::from_iter(self.components.objects());
        let is_replaced = |template: &Gd<Resource>| {
            let is_repeatable =
                with_template(&template.to_variant(), |it| it.dyn_class().is_repeatable);
            let is_alike = |it: &Gd<Resource>| {
                it.get_script() == template.get_script() && type_names(it) == type_names(template)
            };
            is_repeatable != Some(true) && own.iter().any(is_alike)
        };
        let shared = (self.prefab.as_ref()).and_then(|it| as_array(&it.get("components")));
        let shared = shared.iter().flat_map(|it| it.iter_shared());
        let shared = shared
            .filter_map(|it| it.try_to().ok())
            .filter(|it| !is_replaced(it));
        shared.chain(own.iter().cloned()).collect()
    }

    fn template(&self, field: &Field) -> Option<Variant> {
        let is_it =
            |it: &Gd<Resource>| type_names(it).contains(&field.of) || it.is_class(&field.of);
        let found = self
            .templates()
            .into_iter()
            .filter(is_it)
            .nth(field.index)?;
        Some(found.to_variant())
    }

    /// The entity's component, or `None` without an entity.
    fn component(this: &Gd<Self>, field: &Field) -> Option<Variant> {
        let (host, link) = Self::link(this)?;
        let find = || {
            let key = ComponentType::of(&field.of.to_variant()).ok()?.key;
            let component =
                (host.world().ok()?.find_all(link.entity, key).ok()?).nth(field.index)?;
            host.component_object(component).ok()
        };
        Some(find().unwrap_or_default())
    }

    pub(super) fn get_field(&self, property: &StringName) -> Option<Variant> {
        let field = Field::parse(property)?;
        let assigned = self.assigned.borrow();
        let reference = assigned.references.iter().find(|(it, _)| it == property);
        let value = assigned.values.iter().find(|(it, _)| it == property);
        if let Some(known) =
            (reference.map(|it| it.1.to_variant())).or(value.map(|it| it.1.clone()))
        {
            return Some(known);
        }
        drop(assigned);
        let owner = Self::component(&self.to_gd(), &field).or_else(|| self.template(&field));
        let value = get_property(&owner.filter(|it| !it.is_nil())?, &field.name);
        // Where a template has no entity, the inspector shows a path.
        match godot::init::is_editor_hint() && self.is_for_an_entity(&field) {
            true => Some(NodePath::default().to_variant()),
            false => Some(value),
        }
    }

    pub(super) fn set_field(this: &Gd<Self>, property: &StringName, value: &Variant) -> bool {
        let Some(field) = Field::parse(property) else {
            return false;
        };
        if value.get_type() == VariantType::NODE_PATH {
            let template = this.bind().template(&field);
            let holds_paths =
                |it: Variant| get_property(&it, &field.name).get_type() == value.get_type();
            if !template.is_some_and(holds_paths) {
                Self::set_reference(this, property, value.to());
                return true;
            }
        }
        if let Some(component) = Self::component(this, &field) {
            return set_property(&component, &field.name, value);
        }
        let Some(template) = this.bind().template(&field) else {
            return false;
        };
        if godot::init::is_editor_hint() {
            return set_property(&template, &field.name, value);
        }
        // In the tree its entity is gone, and an animation may run until the node is freed.
        if !this.is_inside_tree() {
            let node = this.bind();
            let values = &mut node.assigned.borrow_mut().values;
            values.retain(|(it, _)| it != property);
            values.push((property.clone(), value.clone()));
        }
        true
    }

    fn set_reference(this: &Gd<Self>, property: &StringName, path: NodePath) {
        let is_cleared = path.is_empty();
        {
            let node = this.bind();
            let references = &mut node.assigned.borrow_mut().references;
            references.retain(|(it, _)| it != property);
            references.extend((!is_cleared).then(|| (property.clone(), path.clone())));
        }
        if let Some((host, _)) = Self::link(this) {
            if is_cleared {
                Self::set_field(this, property, &Variant::nil());
            } else if !Self::follow_reference(this, &host, property, &path) {
                this.bind().assigned.borrow_mut().has_unresolved = true;
                Self::try_references(this, &host);
            }
        }
    }

    /// Gives a new entity what was set before it, and the references that can be followed already.
    pub(super) fn apply_assigned(this: &Gd<Self>, host: &Host) {
        let values = std::mem::take(&mut this.bind().assigned.borrow_mut().values);
        for (property, value) in values {
            Self::set_field(this, &property, &value);
        }
        if this.is_instance_valid() {
            this.bind().assigned.borrow_mut().has_unresolved = true;
            Self::set_references(this, host);
        }
    }

    /// Follows the references that are still open, or leaves them to the next step.
    pub(super) fn try_references(this: &Gd<Self>, host: &Host) {
        if !Self::set_references(this, host).is_empty() {
            (Nodes::of(host).unresolved.borrow_mut()).push(this.instance_id());
        }
    }

    /// Gives those that lead to no entity.
    fn set_references(this: &Gd<Self>, host: &Host) -> Vec<(StringName, NodePath)> {
        let is_due = Self::living_link(this, host).is_some()
            && this.is_inside_tree()
            && this.bind().assigned.borrow().has_unresolved;
        if !is_due {
            return Vec::new();
        }
        let mut open = this.bind().assigned.borrow().references.clone();
        open.retain(|(property, path)| !Self::follow_reference(this, host, property, path));
        if this.is_instance_valid() {
            this.bind().assigned.borrow_mut().has_unresolved = !open.is_empty();
        }
        open
    }

    fn follow_reference(
        this: &Gd<Self>,
        host: &Host,
        property: &StringName,
        path: &NodePath,
    ) -> bool {
        let target = || {
            let is_in_tree = this.is_instance_valid() && this.is_inside_tree();
            let node = is_in_tree.then(|| this.get_node_or_null(path))??;
            let link = Self::living_link(&node.try_cast().ok()?, host)?;
            host.entity_object(link.entity).ok()
        };
        target()
            .inspect(|it| _ = Self::set_field(this, property, it))
            .is_some()
    }

    fn is_for_an_entity(&self, field: &Field) -> bool {
        let fields = self
            .template(field)
            .map(|it| crate::world::editor::entity_fields(&it));
        fields.is_some_and(|it| it.iter().any(|name| field.name == *name))
    }

    /// The stored references. The editor also gets the rest, to make animation tracks of.
    pub(super) fn field_properties(&self) -> Vec<PropertyInfo> {
        let reference = |(property, _): &(StringName, NodePath)| PropertyInfo {
            variant_type: VariantType::NODE_PATH,
            class_name: StringName::default(),
            property_name: property.clone(),
            hint_info: PropertyHintInfo::none(),
            usage: PropertyUsageFlags::STORAGE,
        };
        let mut properties =
            Vec::from_iter(self.assigned.borrow().references.iter().map(reference));
        if godot::init::is_editor_hint() {
            for (template, prefix) in self.prefixes() {
                let fields = template.get_property_list();
                properties.extend(fields.iter_shared().filter_map(|it| keyable(&it, &prefix)));
            }
        }
        properties
    }

    /// Each template whose type has a name, with what the properties of its fields start with.
    pub(super) fn prefixes(&self) -> Vec<(Gd<Resource>, String)> {
        let templates = self.templates();
        let names = Vec::from_iter(templates.iter().map(type_names));
        let prefix = |at: usize| {
            let name = Some(&names[at][0]).filter(|it| !it.is_empty())?;
            let is_it = |it: &usize| names[*it].contains(name) || templates[*it].is_class(name);
            Some(match (0..at).filter(is_it).count() {
                0 => format!("{PREFIX}{name}/"),
                index => format!("{PREFIX}{name}/{index}/"),
            })
        };
        let pair = |at: usize| Some((templates[at].clone(), prefix(at)?));
        (0..templates.len()).filter_map(pair).collect()
    }
}

/// A field that the inspector shows, as a property that the animation editor lists and no file stores.
fn keyable(field: &VarDictionary, prefix: &str) -> Option<PropertyInfo> {
    let number = |key: &str| field.get(key)?.try_to::<i32>().ok();
    let name = field.get("name")?.to_string();
    let usage = PropertyUsageFlags::try_from_ord(number("usage")? as u64)?;
    let is_own = name != "script" && !name.starts_with("resource_") && !name.contains('/');
    (usage.is_set(PropertyUsageFlags::EDITOR) && is_own).then_some(())?;
    Some(PropertyInfo {
        variant_type: VariantType::try_from_ord(number("type")?)?,
        class_name: StringName::default(),
        property_name: StringName::from(&format!("{prefix}{name}")),
        hint_info: PropertyHintInfo {
            hint: PropertyHint::try_from_ord(number("hint")?)?,
            hint_string: field.get("hint_string")?.try_to().ok()?,
        },
        usage: PropertyUsageFlags::SCRIPT_VARIABLE,
    })
}
