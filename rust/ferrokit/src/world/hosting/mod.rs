//! The middle layer: proxies of entities and components, and the hosting of the game's scripts.
//!
//! It stands on `classdb`, and knows neither the nodes nor the C# table. They reach it through what
//! is exported here, and it reaches them only through the functions that they hand it.

mod blueprint;
mod classes;
mod component_type;
mod curves;
mod data;
mod despawn_reason;
mod entity_array;
mod entity_nodes;
mod expansion;
pub mod family;
mod field_type;
mod handle;
mod host;
mod input;
mod lifecycle;
mod loaded;
pub mod misuse;
mod objects;
mod observer;
mod prefab;
mod proxies;
mod record_loop;
mod removals;
mod script;
mod source_nodes;
pub mod timers;
mod tweens;
pub mod value;
mod waiting;

pub use blueprint::{Blueprint, native_template};
pub use classes::register;
pub use component_type::ComponentType;
pub use data::data_type::data_script;
pub use data::reload::{current_class, data_class, data_class_named, follow_data_edits};
pub use data::script::check_data_script;
pub use despawn_reason::DespawnReason;
pub use entity_array::EntityArray;
pub use entity_nodes::NodeHooks;
pub use field_type::{plain_value_type, type_of};
pub use handle::{
    Attachment, ContactObject, ENTITY_CLASS, EntityObject, WorldId, contact_of, handle_of,
    with_template,
};
pub use host::Host;
pub use loaded::{CLEARING_ROUNDS, start_loaded_scripts};
pub use observer::Observer;
pub use prefab::KitPrefab;
pub use record_loop::RecordLoop;
pub use script::{
    Callback, Description, Language, ScriptType, attach, attachment_of, project_components,
    script_named,
};
pub use source_nodes::SourceNodes;

/// Drops every world and what was learnt about scripts, while the engine can still free them.
pub fn shut_down() {
    host::close_all();
    component_type::forget();
    script::forget();
    data::reload::forget();
    data::data_type::forget();
    ferrokit_world::declare::forget_data_defaults();
}
pub use classes::has_layer_methods;
