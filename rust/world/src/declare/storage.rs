//! Reaches a component in hecs when only its class is known.

use std::marker::PhantomData;

use super::{AnyComponent, Component};

/// A component borrowed from hecs.
pub type Borrowed<'a> = hecs::Ref<'a, dyn AnyComponent>;

/// The hecs calls for one component type. Callers pass rows that hold it and values that are it.
pub(crate) trait Storage: Sync {
    fn instantiate(&self) -> Box<dyn AnyComponent>;
    fn get<'a>(&self, ecs: &'a hecs::World, row: hecs::Entity) -> Borrowed<'a>;
    fn get_mut<'a>(&self, ecs: &'a mut hecs::World, row: hecs::Entity) -> &'a mut dyn AnyComponent;
    /// Adds a copy, which starts without the internal state of `value` if it `is_new`.
    fn add(&self, builder: &mut hecs::EntityBuilder, value: &dyn AnyComponent, is_new: bool);
    fn set(&self, ecs: &mut hecs::World, row: hecs::Entity, value: &dyn AnyComponent);
    fn remove(&self, ecs: &mut hecs::World, row: hecs::Entity);
}

pub(crate) struct TypedStorage<T>(pub PhantomData<fn() -> T>);

const IN_ROW: &str = "a part's row holds its component";
const OWN_CLASS: &str = "a value has its own class";

impl<T: Component> Storage for TypedStorage<T> {
    fn instantiate(&self) -> Box<dyn AnyComponent> {
        Box::new(T::default())
    }

    fn get<'a>(&self, ecs: &'a hecs::World, row: hecs::Entity) -> Borrowed<'a> {
        hecs::Ref::map(ecs.get::<&T>(row).expect(IN_ROW), |value| {
            value as &dyn AnyComponent
        })
    }

    fn get_mut<'a>(&self, ecs: &'a mut hecs::World, row: hecs::Entity) -> &'a mut dyn AnyComponent {
        ecs.query_one_mut::<&mut T>(row).expect(IN_ROW)
    }

    fn add(&self, builder: &mut hecs::EntityBuilder, value: &dyn AnyComponent, is_new: bool) {
        let mut copy = value.cast::<T>().expect(OWN_CLASS).clone();
        if is_new {
            copy.reset_internal();
        }
        builder.add(copy);
    }

    fn set(&self, ecs: &mut hecs::World, row: hecs::Entity, value: &dyn AnyComponent) {
        let stored = ecs.query_one_mut::<&mut T>(row).expect(IN_ROW);
        stored.clone_from(value.cast::<T>().expect(OWN_CLASS));
    }

    fn remove(&self, ecs: &mut hecs::World, row: hecs::Entity) {
        ecs.remove_one::<T>(row).expect(IN_ROW);
    }
}
