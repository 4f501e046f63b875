//! Keeps records in place while a loop in another language holds their addresses.

use std::sync::Arc;

use glam::Vec2;

use super::World;
use crate::{Entity, Error, Result, Template};

/// While one lives, no component joins or leaves its world, which refuses any call that would make
/// one do so. So what [`World::records`] has lent stays in place, unless its class is declared anew.
#[derive(Debug, Clone, Default)]
pub struct RecordPin(Arc<()>);

impl World {
    /// Keeps every component in place until the pin is dropped.
    pub fn pin_records(&self) -> RecordPin {
        self.pin.clone()
    }

    /// Whether a [`RecordPin`] of this world lives.
    #[inline]
    pub fn is_pinned(&self) -> bool {
        Arc::strong_count(&self.pin.0) > 1
    }

    #[inline]
    pub(super) fn require_unpinned(&self) -> Result<()> {
        match self.is_pinned() {
            true => Err(Error::Pinned),
            false => Ok(()),
        }
    }

    /// Checks what [`spawn_batch`](Self::spawn_batch) checks, but spawns the entities with their
    /// transforms alone, which a pinned world allows.
    pub fn spawn_bare(
        &mut self,
        components: &[Template],
        positions: &[Vec2],
    ) -> Result<Vec<Entity>> {
        let transform = self.check_new(components, positions.len())?;
        self.create_batch(&mut [transform.into()], positions, |_| {})
    }

    /// Like [`spawn_bare`](Self::spawn_bare), for [`spawn_child`](Self::spawn_child).
    pub fn spawn_bare_child(
        &mut self,
        parent: Entity,
        components: &[Template],
        offset: Vec2,
    ) -> Result<Entity> {
        let transform = self.check_new(components, 1)?;
        self.create_child(parent, &[transform.into()], offset)
    }

    /// Checks a component as [`add`](Self::add) does, apart from whether the entity has one already.
    pub fn check_promise(&self, entity: Entity, template: &Template) -> Result<()> {
        self.entities.check(entity)?;
        self.check_spawn(std::slice::from_ref(template), 0)?;
        self.check_fit(entity, template)
    }
}
