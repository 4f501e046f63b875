//! The members of the classes that stand for entities, components and contacts.

mod bases;
mod contact;
mod declared;
mod entity;
mod family;
mod fields;
mod layers;
mod slide_collision;
mod timers;

pub use layers::has_layer_methods;

pub fn register() {
    entity::register();
    contact::register();
    slide_collision::register();
    bases::register();
    ferrokit_world::declare::classes()
        .into_iter()
        .for_each(declared::register);
}
