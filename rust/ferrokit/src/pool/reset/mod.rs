//! What an instance had right after `_ready`, and how it gets that back.
//!
//! Each node, object and container is saved one level deep and restored in place. So whatever was
//! shared or formed a loop still does, and a reuse only writes what the last use changed.

mod class;
mod connections;
mod container;
mod csharp;
mod getters;
mod object;
mod ownership;
mod random;
mod schema;

use std::cell::Cell;
use std::rc::Rc;

use godot::classes::RandomNumberGenerator;
use godot::prelude::*;
use rustc_hash::FxHashSet;

pub(super) use schema::is_heading;

use super::abandoned::AbandonedWaits;
use super::live;
use super::prefetch::Footprint;
use connections::SavedConnections;
use csharp::SavedFields;
use object::SavedObject;
use ownership::{Claim, Claims, Data, Held, Holder, Owner, Survey};
use random::Seeds;
use schema::Schemas;

/// A pool's first instance saves the game's data too, before another shows that it is shared. With
/// more objects and containers of that kind, it is replaced, since each reuse would pass over them.
const MAX_SAVED_IN_VAIN: usize = 64;

/// What the instances of one scene have shown so far.
#[derive(Default)]
pub(super) struct Evidence {
    schemas: Schemas,
    claims: Claims,
    seeds: Seeds,
    instances: Cell<u64>,
}

pub(super) struct Baseline {
    nodes: Vec<(SavedObject, SavedConnections)>,
    held: Vec<Belonging>,
    /// The nodes, and the objects among `held`.
    inside: FxHashSet<InstanceId>,
    csharp: Option<SavedFields>,
    generators: Vec<usize>,
    evidence: Rc<Evidence>,
    waits: Rc<AbandonedWaits>,
    _shared: Vec<Rc<Claim>>,
}

struct Belonging {
    held: Held,
    connections: Option<SavedConnections>,
    /// With more references than this, the game has kept it.
    references: u32,
}

impl Baseline {
    /// Takes the nodes, root first, each with the properties to leave alone. Gives `None` if a
    /// script frees one of them meanwhile.
    pub fn capture(
        nodes: impl Iterator<Item = (Gd<Node>, Vec<StringName>)>,
        evidence: &Rc<Evidence>,
        waits: &Rc<AbandonedWaits>,
    ) -> Option<Self> {
        let save = |(node, skipped): (Gd<Node>, _)| {
            let object = live(&node)?.upcast();
            let schema = evidence.schemas.of(&object);
            SavedObject::capture(object, schema, skipped)
        };
        let nodes: Vec<_> = nodes.map(save).collect::<Option<_>>()?;
        let survey = Survey::of(&nodes, &evidence.schemas, &evidence.claims)?;
        let inside = (nodes.iter().chain(survey.held.iter().filter_map(object_in)))
            .map(|saved| saved.object.instance_id_unchecked())
            .collect();
        let connections = |saved: &SavedObject| SavedConnections::capture(saved, &inside);
        let with_connections = |node| connections(&node).map(|connections| (node, connections));
        let nodes = nodes
            .into_iter()
            .map(with_connections)
            .collect::<Option<_>>()?;
        let mut held: Vec<_> = (survey.held.into_iter())
            .map(|held| Belonging {
                connections: object_in(&held).and_then(connections),
                held,
                references: 0,
            })
            .collect();
        // C# takes a reference to each object that it touches, until its garbage is collected.
        let slack = u32::from(survey.csharp.is_some());
        for it in &mut held {
            let count = it.held.data.reference_count();
            it.references = count.map_or(u32::MAX, |count| count + slack);
        }
        let (generators, found): (_, Vec<_>) = (held.iter().enumerate())
            .filter_map(|(at, it)| Some((at, generator_in(&it.held)?)))
            .unzip();
        evidence.seeds.note(&found, evidence.instances.get());
        evidence.instances.update(|count| count + 1);
        Some(Self {
            nodes,
            held,
            inside,
            csharp: survey.csharp,
            generators,
            evidence: evidence.clone(),
            waits: waits.clone(),
            _shared: survey.shared,
        })
    }

    pub fn add_footprint(&self, footprint: &mut Footprint) {
        footprint.add(&self.nodes[..]);
        for (node, _) in &self.nodes {
            node.add_footprint(footprint);
        }
    }

    fn owner(&self, belonging: &Belonging) -> Owner {
        belonging.held.owner(self.has_peers())
    }

    fn has_peers(&self) -> bool {
        self.evidence.instances.get() > 1
    }

    fn own(&self) -> impl Iterator<Item = &Belonging> {
        (self.held.iter()).filter(|it| self.owner(it) == Owner::Instance)
    }

    /// Cuts the instance off from the signals of the game.
    pub fn deafen(&self) {
        for (node, connections) in &self.nodes {
            connections.deafen(node, &self.inside, || true);
        }
        for it in self.own() {
            if let (Some(saved), Some(connections)) = (object_in(&it.held), &it.connections) {
                connections.deafen(saved, &self.inside, || !self.is_given_away(it));
            }
        }
    }

    /// Lets it hear the signals that it heard after `_ready`.
    pub fn listen(&self) {
        let of_nodes = self.nodes.iter().map(|(_, connections)| connections);
        let of_objects = self.own().filter_map(|it| it.connections.as_ref());
        of_nodes
            .chain(of_objects)
            .for_each(SavedConnections::listen);
    }

    /// Whether the game has kept this, or something that holds it.
    fn is_given_away<'a>(&'a self, mut belonging: &'a Belonging) -> bool {
        loop {
            let (data, holder) = (&belonging.held.data, belonging.held.holder);
            let is_dropped = match holder {
                Holder::Node(at) => self.nodes[at].0.has_dropped(&data.to_variant()),
                Holder::Held(at) => match &self.held[at].held.data {
                    Data::Object(holder) => holder.has_dropped(&data.to_variant()),
                    Data::Container(holder) => !holder.holds(&data.to_variant()),
                },
            };
            match holder {
                _ if belonging.is_kept(is_dropped) => return true,
                Holder::Node(_) => return false,
                Holder::Held(at) => belonging = &self.held[at],
            }
        }
    }

    /// The first step of a reuse, so that the last use's listeners hear nothing of the others.
    /// Gives `None` if only a new instance can be as good as new.
    pub fn restore_handlers(&self) -> Option<()> {
        let nodes = || self.nodes.iter().map(|(node, _)| node);
        let mut of_game = self.held.iter().filter(|it| self.owner(it) == Owner::Game);
        of_game.nth(MAX_SAVED_IN_VAIN).is_none().then_some(())?;
        let is_unclear = |fields: &SavedFields| !self.has_peers() && fields.has_changed_objects();
        if !nodes().all(SavedObject::is_intact) || self.csharp.as_ref().is_some_and(is_unclear) {
            return None;
        }
        for (node, connections) in &self.nodes {
            self.restore_signals(node, connections);
            // Its script may have gone on after the release, and connected to something.
            if !node.schema.variables.is_empty() {
                connections.deafen(node, &self.inside, || true);
            }
        }
        Some(())
    }

    /// Gives `None` if only a new instance can be as good as new. Nothing of the game's has then
    /// been changed.
    pub fn restore_values(&self) -> Option<()> {
        let nodes = || self.nodes.iter().map(|(node, _)| node);
        nodes().for_each(|node| self.restore_script(node));
        let mut had_effects = false;
        for node in nodes() {
            had_effects |= node.restore_properties();
        }
        // A property's signal, such as `value_changed`, may have reached a script.
        if had_effects {
            nodes().for_each(|node| self.restore_script(node));
        }
        self.held.iter().try_for_each(|it| self.restore_held(it))?;
        self.csharp.iter().for_each(SavedFields::restore_objects);
        for (nth, it) in self.generators.iter().map(|at| &self.held[*at]).enumerate() {
            if self.owner(it) == Owner::Instance && !self.evidence.seeds.is_fixed(nth) {
                generator_in(&it.held)?.randomize();
            }
        }
        Some(())
    }

    fn restore_signals(&self, saved: &SavedObject, connections: &SavedConnections) {
        connections.restore_outgoing(saved, &self.waits);
        if let Some(fields) = self.fields_of(saved) {
            fields.restore_events(&saved.object);
        }
    }

    fn restore_script(&self, saved: &SavedObject) {
        saved.restore_variables();
        if let Some(fields) = self.fields_of(saved) {
            fields.restore_fields(&saved.object);
        }
        saved.restore_metadata();
    }

    fn fields_of(&self, saved: &SavedObject) -> Option<&SavedFields> {
        (self.csharp.as_ref())
            .filter(|_| saved.schema.is_csharp && saved.object.is_instance_valid())
    }

    /// Its holder has been restored, so its references are as they were, but for the game's.
    fn restore_held(&self, belonging: &Belonging) -> Option<()> {
        match (self.owner(belonging), &belonging.held.data) {
            (Owner::Game, _) => Some(()),
            (_, Data::Object(saved)) if !saved.is_intact() => None,
            (Owner::Unknown, Data::Object(saved)) => (!saved.is_changed()).then_some(()),
            (Owner::Unknown, Data::Container(saved)) => (!saved.is_changed()).then_some(()),
            (Owner::Instance, _) if belonging.is_kept(false) => None,
            (Owner::Instance, Data::Container(saved)) => saved.restore(),
            (Owner::Instance, Data::Object(saved)) => {
                self.restore_signals(saved, belonging.connections.as_ref()?);
                self.restore_script(saved);
                saved.restore_properties();
                Some(())
            }
        }
    }
}

impl Belonging {
    /// Whether it has gained a reference. It `is_dropped` if its holder has let go of it.
    fn is_kept(&self, is_dropped: bool) -> bool {
        let count = self.held.data.reference_count();
        count.is_some_and(|count| count + u32::from(is_dropped) > self.references)
    }
}

fn object_in(held: &Held) -> Option<&SavedObject> {
    match &held.data {
        Data::Object(saved) => Some(saved),
        Data::Container(_) => None,
    }
}

fn generator_in(held: &Held) -> Option<Gd<RandomNumberGenerator>> {
    live(&object_in(held)?.object)?.try_cast().ok()
}
