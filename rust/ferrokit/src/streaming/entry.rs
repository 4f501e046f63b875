//! Makes members of the nodes that enter the tree under a streamer.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use ferrokit_schedule::chunks::Cell;
use godot::classes::object::ConnectFlags;
use godot::prelude::*;

use super::baseline::Baseline;
use super::group::{Survey, is_present};
use super::member::{Birth, Life, Member, Origin, holders, is_entity_node, listed, lists_position};
use super::place::Place;
use super::store::Seat;
use super::{discard, key, live};
use crate::pool;
use crate::runtime::streamed;
use crate::save::KitPersist;
use crate::world::habitat::{Habitat, Mark};

/// A node of some scene, with all that the scene puts under it.
pub(super) struct Part<'a> {
    pub top: &'a Gd<Node>,
    pub key: &'a str,
    /// The file of its source, unless that is a chunk.
    pub scene: Option<&'a str>,
    pub origin: Origin,
    /// Whether `top` is under the parent that its scene gives it. If not, it is a member in any case.
    pub is_at_home: bool,
    /// Where its sleepers are.
    pub cell: Option<Cell>,
}

/// Whether a node must not come from its scene, because it is gone or somewhere else.
pub(super) fn is_away(survey: &Survey, cell: Option<Cell>, key: &str) -> bool {
    let store = survey.stream.store.borrow();
    let sleeps_here = || cell.is_some_and(|it| store.find(it, key).is_some());
    survey.stream.members.borrow().with_key(key).is_some()
        || (store.absent.contains(key) && !sleeps_here())
}

/// The members that one step has made, and what is to be taken back after it.
#[derive(Default)]
pub(super) struct Intake {
    pub members: Vec<Rc<Member>>,
    doubles: BTreeSet<InstanceId>,
}

impl Intake {
    /// Lets a part enter the tree through `enter`, unless it is there already.
    pub fn admit(&mut self, survey: &Survey, part: &Part, enter: Option<&mut dyn FnMut()>) {
        let (top, mut nodes) = (part.top, holders(part.top));
        if enter.is_none() {
            nodes.retain(|it| top_owner(it) == *top);
        }
        if !part.is_at_home && nodes.first() != Some(top) {
            nodes.insert(0, top.clone());
        }
        let named = |node: Gd<Node>| {
            (
                key::join(part.key, &top.get_path_to(&node).to_string()),
                node,
            )
        };
        let mut births = Vec::new();
        for (key, node) in Vec::from_iter(nodes.into_iter().map(named)) {
            let is_top = node.instance_id_unchecked() == top.instance_id_unchecked();
            if (part.is_at_home || !is_top) && is_away(survey, part.cell, &key) {
                self.doubles.insert(node.instance_id_unchecked());
            } else if node.is_instance_valid() {
                let origin = if is_top { part.origin } else { Origin::Placed };
                let mut birth = birth(&node, key, part.scene, origin);
                if enter.is_some() {
                    note_first_state(survey, &node, &mut birth);
                }
                births.push((node, birth, part.is_at_home || !is_top));
            }
        }
        if let Some(enter) = enter {
            enter();
        }
        for (node, mut birth, is_at_home) in births {
            if let Some(baseline) = &mut birth.baseline {
                baseline.after_entry(&node);
            }
            if node.is_instance_valid() && !self.is_doomed(&node) {
                self.add(survey, &node, birth, is_at_home, part.cell);
            }
        }
    }

    fn is_doomed(&self, node: &Gd<Node>) -> bool {
        let mut line = std::iter::successors(Some(node.clone()), |it| it.get_parent());
        !self.doubles.is_empty() && line.any(|it| self.doubles.contains(&it.instance_id()))
    }

    fn add(
        &mut self,
        survey: &Survey,
        node: &Gd<Node>,
        mut birth: Birth,
        is_at_home: bool,
        cell: Option<Cell>,
    ) {
        let stream = survey.stream;
        if is_at_home {
            birth.home = node.get_parent().map(|it| it.instance_id());
            birth.start = Place::of(node, survey.space).map(Place::point);
        }
        let has_sleeper =
            cell.is_some_and(|it| stream.store.borrow().find(it, &birth.key).is_some());
        let life = if has_sleeper || stream.step.get().is_some() {
            Life::Waking
        } else {
            Life::Awake
        };
        let member = stream
            .members
            .borrow_mut()
            .add(node.instance_id(), birth, life);
        member.under.set(chunk_above(survey, node));
        self.members.push(member);
    }

    /// Deals with what the step's nodes have spawned since `mark`, and takes the doubles out. If the
    /// step `is_repeated`, its spawns are in the store or gone. Gives whether there were any.
    pub fn settle(&mut self, survey: &Survey, cell: Cell, mark: Mark, is_repeated: bool) -> bool {
        let mut has_spawned = false;
        for node in streamed::take_noticed(survey.stream.id)
            .into_iter()
            .filter_map(live)
        {
            if !self.is_doomed(&node) {
                has_spawned |= self.notice(survey, &node, Some((cell, is_repeated)));
            }
        }
        let mut entities =
            Vec::from_iter(survey.habitat.iter().flat_map(|it| it.spawned_since(mark)));
        entities.retain(|it| survey.is_free(*it));
        let doubles = std::mem::take(&mut self.doubles).into_iter();
        survey.quietly(|| doubles.filter_map(live).for_each(|it| discard(&it)));
        if let Some(habitat) = survey.habitat.as_ref().filter(|_| is_repeated) {
            habitat.despawn(&entities);
        }
        has_spawned || !entities.is_empty()
    }

    /// Ends the step. The members whose sleepers are still in the store go on waiting for them.
    pub fn commit(&self, survey: &Survey, cell: Cell) -> Vec<u64> {
        survey.stream.step.set(None);
        let store = survey.stream.store.borrow();
        let waits_for = |member: &Rc<Member>| {
            let number = store.find(cell, member.key());
            member.life.set(if number.is_some() {
                Life::Waking
            } else {
                Life::Awake
            });
            number
        };
        self.members.iter().filter_map(waits_for).collect()
    }

    /// Takes up a node that has entered the tree by the game's doing, maybe in a step of this cell.
    /// Gives whether it is one that no later step would recognise.
    fn notice(&mut self, survey: &Survey, node: &Gd<Node>, step: Option<(Cell, bool)>) -> bool {
        let stream = survey.stream;
        let is_ours = streamed::streamer_of(node) == Some(stream.id) && !pool::is_within_idle(node);
        if !is_ours || !is_present(node) {
            return false;
        }
        let root = top_owner(node);
        for member in [node, &root]
            .into_iter()
            .filter_map(|it| survey.member(it.instance_id()))
        {
            member
                .under
                .set(live(member.id).and_then(|it| chunk_above(survey, &it)));
            stream
                .errands
                .borrow_mut()
                .extend(is_in_closed(survey, &member).then_some(member.id));
        }
        if survey.member(node.instance_id()).is_some() {
            return false;
        }
        let scene = root.get_scene_file_path().to_string();
        let has_own_marker = KitPersist::markers_of(node)
            .iter()
            .any(|it| it.get_owner().is_some());
        let is_of_scene = has_own_marker || is_entity_node(node);
        if is_of_scene && !scene.is_empty() && survey.member(root.instance_id()).is_none() {
            self.notice_spawned(survey, &root, &scene, step);
            return true;
        }
        self.notice_built(survey, node, step)
    }

    fn notice_spawned(
        &mut self,
        survey: &Survey,
        root: &Gd<Node>,
        scene: &str,
        step: Option<(Cell, bool)>,
    ) {
        let key = match step {
            Some((cell, true)) => twin(survey, cell, root, scene),
            _ => Some(new_key(survey)),
        };
        let Some(key) = key else {
            self.doubles.insert(root.instance_id());
            return;
        };
        let part = Part {
            top: root,
            key: &key,
            scene: Some(scene),
            origin: Origin::Spawned {
                is_pooled: pool::origin(root).is_some(),
            },
            is_at_home: false,
            cell: step.map(|it| it.0),
        };
        self.admit(survey, &part, None);
    }

    /// Such a node is known by its path, if its name is its own.
    fn notice_built(
        &mut self,
        survey: &Survey,
        node: &Gd<Node>,
        step: Option<(Cell, bool)>,
    ) -> bool {
        let stream = survey.stream;
        let key = stream
            .node()
            .and_then(|it| stream.members.borrow().key_of(node, &it));
        let key = key.filter(|it| !key::is_automatic(it) && key::split(it).0 != key::STREAMER);
        let waiting = || stream.store.borrow().waiting_in(key.as_deref()?);
        let cell = (step.map(|it| it.0).or_else(|| chunk_above(survey, node))).or_else(waiting);
        let origin = Origin::Built {
            is_early: step.is_some(),
        };
        let is_taken = key.as_ref().is_some_and(|it| is_away(survey, cell, it));
        match (key, step) {
            (Some(key), _) if !is_taken => {
                let source = stream.members.borrow().with_key(key::split(&key).0);
                let scene = source.as_ref().and_then(|it| it.birth.scene.as_deref());
                self.add(survey, node, birth(node, key, scene, origin), true, cell);
                return false;
            }
            (Some(_), Some(_)) => _ = self.doubles.insert(node.instance_id()),
            _ if !is_entity_node(node) => return false,
            (None, Some((_, true))) => _ = self.doubles.insert(node.instance_id()),
            // Only its entity can be kept.
            _ => self.add(
                survey,
                node,
                birth(node, new_key(survey), None, origin),
                false,
                None,
            ),
        }
        true
    }
}

/// Takes up the nodes that the game has put under the streamer since the last call.
pub(super) fn take_notices(survey: &Survey) {
    let stream = survey.stream;
    if stream.step.get().is_some() {
        return;
    }
    let mut intake = Intake::default();
    for node in streamed::take_noticed(stream.id)
        .into_iter()
        .filter_map(live)
    {
        intake.notice(survey, &node, None);
    }
    let needs_care = |it: &&Rc<Member>| it.life.get() == Life::Waking || is_in_closed(survey, it);
    (stream.errands.borrow_mut()).extend(intake.members.iter().filter(needs_care).map(|it| it.id));
}

fn is_in_closed(survey: &Survey, member: &Member) -> bool {
    (member.under.get()).is_some_and(|it| survey.stream.closed.borrow().contains(&it))
}

fn new_key(survey: &Survey) -> String {
    let mut store = survey.stream.store.borrow_mut();
    store.last_spawn += 1;
    key::of_spawn(store.last_spawn)
}

/// The key of a sleeper that a new instance can stand for. That keeps the game's references to it.
fn twin(survey: &Survey, cell: Cell, root: &Gd<Node>, scene: &str) -> Option<String> {
    let (members, store) = (survey.stream.members.borrow(), survey.stream.store.borrow());
    let seat = Seat::Under(members.key_of(&root.get_parent()?, &survey.stream.node()?)?);
    let name = Some(root.get_name().to_string()).filter(|it| !key::is_automatic(it));
    let mut sleepers = store.bundles(cell).flat_map(|(_, it)| &it.sleepers);
    let found = sleepers.find(|it| {
        (it.name == name && it.seat == seat && it.scene.as_deref() == Some(scene))
            && key::split(&it.key).1.is_empty()
            && members.with_key(&it.key).is_none()
    });
    found.map(|it| it.key.clone())
}

fn birth(node: &Gd<Node>, key: String, scene: Option<&str>, origin: Origin) -> Birth {
    Birth {
        key,
        scene: scene.map(str::to_owned),
        origin,
        lists_position: lists_position(&listed(node)),
        is_entity_node: is_entity_node(node),
        ..Birth::default()
    }
}

fn note_first_state(survey: &Survey, node: &Gd<Node>, birth: &mut Birth) {
    if let Some(habitat) = survey.habitat.as_ref().filter(|_| birth.is_entity_node) {
        note_first_entity(habitat, node, birth.first_entity.clone());
    }
    let getters = survey.stream.getters.borrow().clone();
    birth.baseline = Some(Baseline::before_entry(node, listed(node), &getters));
}

/// The signal comes between the spawn and the node's `_ready`.
fn note_first_entity(habitat: &Habitat, node: &Gd<Node>, first: Rc<OnceCell<VarDictionary>>) {
    // A script that has connected in `_init` would hear of the entity first, and might change it.
    if node.has_connections("entity_assigned") {
        return;
    }
    let (habitat, id) = (habitat.id(), node.instance_id());
    let write = move || {
        let habitat = habitat.open()?;
        let entity = habitat
            .entity_of(&live(id)?)
            .filter(|it| habitat.is_repeatable(*it))?;
        first.set(habitat.write(&[entity], |_| false).ok()?).ok()
    };
    let write = Callable::from_fn("note", move |_| _ = write());
    (node.clone()).connect_flags("entity_assigned", &write, ConnectFlags::ONE_SHOT);
}

/// The root of the outermost scene that a node was instantiated with, below its streamer.
fn top_owner(node: &Gd<Node>) -> Gd<Node> {
    let owner = |it: &Gd<Node>| {
        it.get_owner()
            .filter(|it| streamed::streamer_of(it).is_some())
    };
    let owners = std::iter::successors(Some(node.clone()), owner);
    owners.last().unwrap_or_else(|| node.clone())
}

/// The chunk whose root a node is or is under.
pub(super) fn chunk_above(survey: &Survey, node: &Gd<Node>) -> Option<Cell> {
    let mut line = std::iter::successors(Some(node.clone()), |it| it.get_parent());
    let root = line.find_map(|it| {
        survey
            .member(it.instance_id())
            .filter(|it| it.is_chunk_root())
    })?;
    key::cell(root.key())
}
