//! A query whose `entered` or `exited` has a listener.

use std::cell::RefCell;

use ferrokit_world::{Change, Entity, Members, Watch};
use godot::prelude::*;

use super::signals::{Edge, Signals};
use super::{KitQuery, Selection};
use crate::runtime::Misuse;
use crate::world::hosting::Host;

pub(super) const SIGNALS: [&str; 2] = ["entered", "exited"];

pub(super) struct HeardQuery {
    pub signals: Signals,
    selection: Selection,
    watch: RefCell<Watch>,
}

impl HeardQuery {
    /// The entities that match now are in it, and give no signal.
    pub fn new(host: &Host, object: Gd<KitQuery>, selection: Selection) -> Result<Self, Misuse> {
        let mut watch = host.world()?.watch(selection.query());
        if selection.has_script_conditions() {
            watch.set_members(present_members(host, &selection)?);
        }
        Ok(Self {
            signals: Signals::new(object.upcast(), SIGNALS),
            selection,
            watch: watch.into(),
        })
    }

    pub fn has_conditions(&self) -> bool {
        self.selection.has_conditions()
    }

    pub fn members(&self) -> Members {
        self.watch.borrow().members()
    }

    /// Takes these to be in the query, or else those that match now.
    pub fn set_members(&self, host: &Host, members: Option<Members>) -> Result<(), Misuse> {
        let members = members.map_or_else(|| present_members(host, &self.selection), Ok)?;
        self.watch.borrow_mut().set_members(members);
        Ok(())
    }

    /// Emits a signal for each change, and tells whether there was any.
    pub fn announce_changes(&self, host: &Host) -> Result<bool, Misuse> {
        let changes = if self.selection.has_script_conditions() {
            let rows = self.selection.rows(host)?;
            self.watch.borrow_mut().changes_to(&rows)
        } else {
            host.world()?.pending_changes(&mut self.watch.borrow_mut())
        };
        let mut has_announced = false;
        for change in changes {
            // The listeners of an earlier change may have undone this one.
            let holds = match change {
                Change::Entered(it) => !host.is_leaving(it) && self.selection.contains(host, it)?,
                Change::Exited(it) => !self.selection.contains(host, it)?,
            };
            has_announced |= holds && self.announce(host, change)?;
        }
        Ok(has_announced)
    }

    /// Emits `exited` for an entity that is about to be despawned, if it is in the query.
    pub fn announce_despawn(&self, host: &Host, entity: Entity) -> Result<(), Misuse> {
        self.announce(host, Change::Exited(entity)).map(drop)
    }

    fn announce(&self, host: &Host, change: Change) -> Result<bool, Misuse> {
        let is_news = self.watch.borrow_mut().accept(&*host.world()?, change);
        let (edge, entity) = match change {
            Change::Entered(entity) => (Edge::Begin, entity),
            Change::Exited(entity) => (Edge::End, entity),
        };
        if is_news {
            self.signals
                .emit(host, edge, || host.entity_object(entity))?;
        }
        Ok(is_news)
    }
}

fn present_members(host: &Host, selection: &Selection) -> Result<Members, Misuse> {
    let rows = selection.rows(host)?;
    Ok(Members::of(&*host.world()?, &rows))
}
