//! Puts entities into hecs and the table and takes them out, with no checks, hooks or physics.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use uuid::Uuid;

use super::part::Home;
use super::{Entity, Link, Part, Record, Slot, Template, next_serial};
use crate::physics::BodyLink;
use crate::transform::Placement;
use crate::{Component, Motion, Transform, World};

/// Everything about an entity but its parts.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Identity {
    pub entity: Entity,
    pub sequence: u64,
    pub uuid: Uuid,
    pub name: Option<Arc<str>>,
    pub body: Option<BodyLink>,
}

/// A part on its way into a world.
pub(crate) struct Piece<'a> {
    pub serial: u64,
    pub link: Link,
    pub template: &'a Template,
    /// Off when a restore brings it back.
    pub is_new: bool,
}

impl<'a> Piece<'a> {
    pub(super) fn new(template: &'a Template) -> Self {
        Self {
            serial: next_serial(),
            link: Link::None,
            template,
            is_new: true,
        }
    }
}

impl World {
    pub(crate) fn assemble<'a>(
        &mut self,
        identity: Identity,
        transform: Transform,
        pieces: impl Iterator<Item = Piece<'a>>,
    ) {
        let Identity {
            entity,
            sequence,
            uuid,
            name,
            body,
        } = identity;
        let mut parts: SmallVec<[Part; 3]> = pieces.map(|piece| self.build_part(piece)).collect();
        let row = self.ecs.spawn(self.builder.add(Slot(entity.slot)).build());
        let mut placement = Placement::new(transform, self.frame.tick);
        placement.has_body = body.is_some();
        for part in &mut parts {
            if let Home::Row(class, home) = &mut part.home
                && !class.is_repeatable
            {
                *home = row;
                placement.is_mover |= *class == Motion::class();
            }
        }
        self.table.insert(
            entity,
            Record {
                sequence,
                uuid,
                name,
                row,
                body,
                parts,
            },
            placement,
        );
    }

    /// Gives a repeatable component a row of its own, and leaves any other in `self.builder`.
    pub(super) fn build_part(&mut self, piece: Piece) -> Part {
        let home = match piece.template {
            Template::Hosted(hosted) => Home::Host(hosted.clone()),
            Template::Native(component) => {
                let class = component.dyn_class();
                if class.is_repeatable {
                    class
                        .storage
                        .add(&mut self.own_row_builder, &**component, piece.is_new);
                    self.table.restructure();
                    Home::Row(class, self.ecs.spawn(self.own_row_builder.build()))
                } else {
                    class
                        .storage
                        .add(&mut self.builder, &**component, piece.is_new);
                    Home::Row(class, hecs::Entity::DANGLING)
                }
            }
        };
        Part {
            serial: piece.serial,
            home,
            link: piece.link,
        }
    }

    /// Gives a living entity other values for the parts that it has.
    pub(crate) fn overwrite<'a>(
        &mut self,
        identity: &Identity,
        transform: Transform,
        pieces: impl Iterator<Item = Piece<'a>>,
    ) {
        let slot = identity.entity.slot;
        if self.table.at(slot).name != identity.name {
            self.table
                .rename(slot, identity.name.as_deref().unwrap_or_default());
        }
        let placement = &mut self.table.placements[slot as usize];
        let is_mover = placement.is_mover;
        *placement = Placement::new(transform, self.frame.tick);
        (placement.has_body, placement.is_mover) = (identity.body.is_some(), is_mover);

        let record = self.table.at_mut(slot);
        record.body = identity.body;
        for (part, piece) in record.parts.iter_mut().zip(pieces) {
            part.link = piece.link;
            match (&mut part.home, piece.template) {
                (Home::Row(class, row), Template::Native(value)) => {
                    class.storage.set(&mut self.ecs, *row, &**value);
                }
                (Home::Host(own), Template::Hosted(hosted)) => own.object = hosted.object.clone(),
                _ => unreachable!("a serial names one component"),
            }
        }
    }

    pub(crate) fn disassemble(&mut self, entity: Entity) {
        let record = self.table.remove(entity.slot);
        record
            .parts
            .iter()
            .for_each(|part| self.release_own_row(part));
        self.ecs.despawn(record.row).expect("an entity has a row");
    }

    pub(super) fn release_own_row(&mut self, part: &Part) {
        if let Home::Row(class, row) = part.home
            && class.is_repeatable
        {
            self.ecs
                .despawn(row)
                .expect("a repeatable component has a row");
        }
    }
}
