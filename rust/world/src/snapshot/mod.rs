//! A world's whole state, for rollback and replays.

mod bytes;
mod checksum;
mod restore;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

pub use bytes::{Decoder, Encoder};

use crate::contact::Contacts;
use crate::entity::{Allocator, Identity, Link};
use crate::physics::{self, Physics};
use crate::{ComponentRef, Error, Hosted, Result, Settings, Template, Transform, TypeKey, World};

/// Everything that decides what a world does next, contacts and sleep timers included.
///
/// It holds the host's objects but not their contents. It is tied to this version of Ferrokit, so
/// it is no format for saves.
#[derive(Clone)]
pub struct Snapshot {
    state: State,
    /// In spawn order.
    entities: Vec<SavedEntity>,
    /// The parts of all entities, one after the other.
    parts: Vec<SavedPart>,
}

/// The share of a snapshot that holds no components.
#[derive(Clone, Serialize, Deserialize)]
struct State {
    settings: Settings,
    allocator: Allocator,
    physics: physics::State,
    stale: Vec<u32>,
    contacts: Contacts,
    overlaps: Vec<(ComponentRef, ComponentRef)>,
    doomed: VecDeque<ComponentRef>,
}

#[derive(Clone)]
struct SavedEntity {
    identity: Identity,
    transform: Transform,
    part_count: usize,
}

#[derive(Clone)]
struct SavedPart {
    component: ComponentRef,
    link: Link,
    template: Template,
}

impl Snapshot {
    /// How many entities it holds.
    pub fn entity_count(&self) -> usize {
        self.entities.len()
    }

    /// The host's components in it.
    pub fn hosted(&self) -> impl Iterator<Item = (ComponentRef, &Hosted)> {
        self.parts.iter().filter_map(|part| match &part.template {
            Template::Hosted(hosted) => Some((part.component, hosted)),
            Template::Native(_) => None,
        })
    }
}

impl World {
    /// Copies the world's state.
    pub fn snapshot(&self) -> Result<Snapshot> {
        if self.scripts.is_running() {
            return Err(Error::Stepping);
        }
        let (physics, saved) = Physics::copy(&self.physics.state, self.physics.threads, || {
            self.save_entities()
        });
        let (entities, parts) = saved?;
        let state = State {
            settings: self.settings,
            allocator: self.table.allocator.clone(),
            physics,
            stale: self.physics.stale.members().to_vec(),
            contacts: self.contacts.clone(),
            overlaps: self.crowd.overlaps.clone(),
            doomed: self.doomed.clone(),
        };
        Ok(Snapshot {
            state,
            entities,
            parts,
        })
    }

    fn save_entities(&self) -> Result<(Vec<SavedEntity>, Vec<SavedPart>)> {
        let mut entities = Vec::with_capacity(self.entity_count());
        let mut parts = Vec::with_capacity(self.entity_count() * 3);
        for entity in self.entities(TypeKey::ANY) {
            let record = self.table.at(entity.slot);
            let (sequence, uuid, body) = (record.sequence, record.uuid, record.body);
            entities.push(SavedEntity {
                identity: Identity {
                    entity,
                    sequence,
                    uuid,
                    name: record.name.clone(),
                    body,
                },
                transform: self.table.placements[entity.slot()].transform,
                part_count: record.parts.len(),
            });
            for (component, part) in self.parts(entity)? {
                let template = match part.hosted() {
                    Some(hosted) => Template::Hosted(hosted.clone()),
                    None => Template::Native(self.read(component)?.boxed()),
                };
                parts.push(SavedPart {
                    component,
                    link: part.link,
                    template,
                });
            }
        }
        Ok((entities, parts))
    }
}
