//! Finds one type of component again and again, between calls that may change the world.

use crate::{Component, World};

/// A view of hecs that does not borrow the world. Making a view costs more than most scripts'
/// updates do, so this keeps one until rows come, go or move.
pub(crate) struct Column<T: Component> {
    view: hecs::View<'static, &'static mut T>,
    structure: u64,
}

impl<T: Component> Column<T> {
    #[cold]
    pub fn new(world: &mut World) -> Self {
        let structure = world.table.structure();
        let view = world.ecs.view_mut::<&'static mut T>();
        // SAFETY: only the lifetime changes, and `get` checks in its place.
        let view = unsafe {
            std::mem::transmute::<hecs::View<'_, &'static mut T>, hecs::View<'static, _>>(view)
        };
        Self { view, structure }
    }

    #[inline(always)]
    pub fn get<'a>(&'a mut self, world: &'a mut World, row: hecs::Entity) -> Option<&'a mut T> {
        // A view points to hecs's heap alone. An equal `structure` means that this is the same world
        // with no row moved, and the borrow of it keeps everyone else from the component.
        if self.structure != world.table.structure() {
            *self = Self::new(world);
        }
        self.view.get_mut(row)
    }
}
