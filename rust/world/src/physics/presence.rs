//! Takes an entity's twins out of Rapier while it lives on, and brings them back.
//!
//! A disabled entity has no twins at all, so that it costs a step nothing. Its components hold all
//! that is needed to make them anew.

use super::Physics;
use super::mount::body_above;
use crate::{Entity, Store};

impl Physics {
    /// Removes the entity's body, its colliders and the twins of the joints at it. Those that are
    /// mounted on it must have gone before.
    pub fn withdraw(&mut self, store: &mut Store, entity: Entity) {
        if store.placements[entity.slot()].has_body {
            for joint in self.joints_at(store, entity) {
                self.drop_twin(store, joint);
            }
            self.unlink_entity(store, entity.slot);
        }
    }

    /// The reverse of [`withdraw`](Self::withdraw).
    pub fn bring_back(&mut self, store: &mut Store, entity: Entity) {
        self.link_entity(store, entity);
        if store.placements[entity.slot()].has_body {
            self.rescale_joints(store, entity);
        }
    }

    /// Lends a physics that holds nothing but the body of an inactive entity, as it will be once that
    /// is active again.
    pub fn rehearse<R>(
        &self,
        store: &mut Store,
        entity: Entity,
        act: impl FnOnce(&mut Self, &mut Store) -> R,
    ) -> R {
        let mut stage = Self {
            takes_inactive: true,
            ..Self::default()
        };
        stage.state.settings = self.state.settings;
        let is_switched_on = |it: &Entity| {
            let line = std::iter::once(it.slot).chain(store.hierarchy.ancestors(it.slot));
            (line.take_while(|slot| *slot != entity.slot))
                .all(|slot| store.is_enabled(store.entities.at(slot)) == Ok(true))
        };
        let mut cast = store.subtree(entity).unwrap_or_default();
        cast.retain(|it| {
            *it == entity || body_above(store, it.slot) == Some(entity.slot) && is_switched_on(it)
        });
        cast.iter().for_each(|it| stage.link_entity(store, *it));
        let result = act(&mut stage, store);
        (cast.iter()).for_each(|it| store.placements[it.slot()].has_body = false);
        result
    }
}
