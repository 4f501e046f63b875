//! Puts a world back into the state of a snapshot.

use super::{SavedEntity, SavedPart, Snapshot};
use crate::entity::Piece;
use crate::physics::{self, Physics};
use crate::{ComponentRef, Error, Hosted, Result, Template, TypeKey, World};

/// An entity that comes back is inserted into the middle of several lists, which is quadratic.
/// So for more than this many, all are built anew.
const MOST_INSERTED: usize = 64;

impl Snapshot {
    fn entities_with_parts(&self) -> impl Iterator<Item = (&SavedEntity, &[SavedPart])> {
        let mut rest = &self.parts[..];
        self.entities.iter().map(move |saved| {
            let parts = rest.split_off(..saved.part_count);
            (saved, parts.expect("a snapshot holds each entity's parts"))
        })
    }
}

impl World {
    /// Goes back to a snapshot. No script runs, and no event is given.
    ///
    /// Handles work again for the entities and components that the snapshot holds, and for no others.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.restore_with(snapshot, |_, hosted| hosted.clone())
    }

    /// Like [`restore`](Self::restore), with `adopt` choosing the object of each hosted component.
    pub fn restore_with(
        &mut self,
        snapshot: &Snapshot,
        adopt: impl FnMut(ComponentRef, &Hosted) -> Hosted,
    ) -> Result<()> {
        if self.scripts.is_running() {
            return Err(Error::Stepping);
        }
        let saved = &snapshot.state;
        let (physics, ()) = Physics::copy(&saved.physics, self.physics.threads, || {
            self.restore_entities(snapshot, adopt);
            // Freeing the old state takes a while too.
            self.physics.state = physics::State::default();
        });
        self.physics.restore(physics, &saved.stale);
        self.settings = saved.settings;
        self.contacts.restore(saved.contacts.clone());
        self.crowd.overlaps.clone_from(&saved.overlaps);
        self.crowd.is_indexed = false;
        self.doomed.clone_from(&saved.doomed);
        self.animated = true;
        self.frame.mark_changed();
        Ok(())
    }

    fn restore_entities(
        &mut self,
        snapshot: &Snapshot,
        mut adopt: impl FnMut(ComponentRef, &Hosted) -> Hosted,
    ) {
        self.keep_only_survivors(snapshot);
        self.table.allocator = snapshot.state.allocator.clone();
        self.table.restructure();

        let adopted: Vec<_> = snapshot
            .hosted()
            .map(|(it, hosted)| Template::Hosted(adopt(it, hosted)))
            .collect();
        let mut adopted = adopted.iter();
        for (saved, parts) in snapshot.entities_with_parts() {
            let pieces = parts.iter().map(|part| Piece {
                serial: part.component.serial,
                link: part.link,
                template: match &part.template {
                    Template::Hosted(_) => adopted.next().expect("each one was adopted"),
                    native => native,
                },
                is_new: false,
            });
            match self.contains(saved.identity.entity) {
                true => self.overwrite(&saved.identity, saved.transform, pieces),
                false => self.assemble(saved.identity.clone(), saved.transform, pieces),
            }
        }
    }

    /// Removes each entity that the snapshot does not hold with the very same parts. A rollback of a
    /// few steps leaves most, and overwriting one is cheaper than building it.
    fn keep_only_survivors(&mut self, snapshot: &Snapshot) {
        let mut survives = vec![false; self.table.placements.len()];
        let mut missing = 0;
        for (saved, parts) in snapshot.entities_with_parts() {
            let entity = saved.identity.entity;
            let is_intact = self.table.record(entity).is_ok_and(|record| {
                let serials = record.parts.iter().map(|part| part.serial);
                serials.eq(parts.iter().map(|part| part.component.serial))
            });
            match is_intact {
                true => survives[entity.slot()] = true,
                false => missing += 1,
            }
        }
        if missing > MOST_INSERTED {
            self.table.clear();
            return self.ecs.clear();
        }
        let others = self
            .entities(TypeKey::ANY)
            .filter(|it| !survives[it.slot()]);
        for entity in others.collect::<Vec<_>>() {
            self.disassemble(entity);
        }
    }
}
