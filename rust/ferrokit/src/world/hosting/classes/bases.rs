//! The two classes that scripts extend.

use std::rc::Rc;

use ferrokit_world::Entity;
use godot::prelude::*;

use super::entity;
use crate::runtime::Misuse;
use crate::world::classdb::{ClassSpec, Creation, Parameter, Type};
use crate::world::hosting::component_type::NAME_METHOD;
use crate::world::hosting::handle::{
    BASE_CLASS, BEHAVIOUR_CLASS, COMPONENTS, CONTACT_CLASS, ComponentData, DATA_CLASS, ENTITY_CLASS,
};
use crate::world::hosting::host::Host;
use crate::world::hosting::script::Callback;

pub fn register() {
    component().register(&COMPONENTS);
    data().register(&COMPONENTS);
    behaviour().register(&COMPONENTS);
}

fn owner(this: &ComponentData) -> Result<(Rc<Host>, Entity), Misuse> {
    Host::locate(this).map(|(host, component)| (host, component.entity))
}

fn extensible(
    name: &'static str,
    parent: &'static str,
    doc: &'static str,
) -> ClassSpec<ComponentData> {
    let mut class = ClassSpec::new(
        name,
        parent,
        doc,
        Creation::Extended(Box::new(ComponentData::default)),
    );
    class.name_method(NAME_METHOD);
    class
}

fn component() -> ClassSpec<ComponentData> {
    let mut class = extensible(
        BASE_CLASS,
        "Resource",
        "The base of everything that an entity is made of.

        Made with `new()` or in the inspector, a component is a template, which
        [method KitWorld2D.spawn] and [method KitEntity.add_component] copy. What
        [method KitEntity.get_component] gives is the entity's own: a write to it changes the world.

        Extend it with a script for a component of your own. Its `@export` variables are kept in
        snapshots and scene files.",
    );
    class.getter(
        "entity",
        "The entity that it is part of. A template has none.",
        Type::Object(ENTITY_CLASS),
        |this| {
            let (host, entity) = owner(this)?;
            host.entity_object(entity)
        },
    );
    class.or_else(entity::no_entity);
    class
}

fn data() -> ClassSpec<ComponentData> {
    extensible(
        DATA_CLASS,
        BASE_CLASS,
        "A component that is only typed variables, which the world keeps in columns.

        Extend it with a script, and each variable becomes a column that is as fast as those of the
        built-in components. No entity needs an object for it. A variable is a bool, an int, a float,
        an enum, a [Vector2], [Vector2i], [Vector3], [Color], [String], [StringName] or
        [PackedVector2Array], a [KitEntity] or a [Resource].

        Made with `new()`, it is a template. [method KitEntity.get_component] gives a proxy of the
        script's type, whose every read and write goes to the column.

        The script may have constants, enums and static functions. For a method, a setter, a signal,
        an array or a dictionary, extend [KitComponent] instead.",
    )
}

fn behaviour() -> ClassSpec<ComponentData> {
    let mut class = extensible(
        BEHAVIOUR_CLASS,
        BASE_CLASS,
        "A component with code.

        Extend it with a script, and override the callbacks that you need. Each entity gets its own
        copy of the script's object. For thousands of entities a [KitSystem] is faster.",
    );
    entity::add_shortcuts(&mut class, owner);

    let contact = || [Parameter::new("contact", Type::Object(CONTACT_CLASS))];
    class.callback(
        Callback::Create.name(),
        "Called once it is on its entity, together with the rest of the components of a spawn.",
        [],
    );
    class.callback(
        Callback::Update.name(),
        "Called at the start of each step, in spawn order, before systems and physics.",
        [Parameter::new("delta", Type::Builtin(VariantType::FLOAT))],
    );
    class.callback(
        Callback::Destroy.name(),
        "Called once when it is removed, its entity is despawned or its world is freed. The entity's
        components can still be read.",
        [],
    );
    class.callback(
        Callback::CollisionStarted.name(),
        "Called when its entity begins to touch something. The contact is seen from this entity's side.",
        contact(),
    );
    class.callback(
        Callback::CollisionEnded.name(),
        "Called when its entity ceases to touch something, or one of the two is despawned.",
        contact(),
    );
    class.callback(
        Callback::SnapshotRestored.name(),
        "Called in place of [method _on_create] when a restore has made this object anew, as it does for a
        snapshot from bytes or from another world. Its variables are back by then, except for those that
        held nodes or callables. Get those again here, and leave the world as it is.",
        [],
    );
    class
}
