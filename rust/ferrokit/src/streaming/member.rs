//! The nodes whose state a streamer keeps, while they are in the game.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound;
use std::rc::Rc;

use ferrokit_schedule::chunks;
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::baseline::Baseline;
use super::{key, live};
use crate::save::KitPersist;
use crate::world::KitEntity2D;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Origin {
    /// Its source's scene has it.
    #[default]
    Placed,
    /// It is the root of a scene that code added.
    Spawned { is_pooled: bool },
    /// Code made it without a scene, so only that code can make it again. It `is_early` if that
    /// happened as its chunk entered, and so will happen each time.
    Built { is_early: bool },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Life {
    #[default]
    Awake,
    /// It has entered, and its sleeper is still in the store.
    Waking,
    /// It is in the store, and stands still until its chunk is freed.
    Retired,
}

/// A property with a link to a node that was not in the game when the member woke.
#[derive(Clone)]
pub(super) struct LooseLink {
    /// The part of a node's state that holds it.
    pub section: Variant,
    pub property: GString,
    pub saved: Variant,
    /// What the property was left with. Any other value is the game's.
    pub left: Variant,
}

/// What a member's scene tells of it.
#[derive(Default)]
pub(super) struct Birth {
    pub key: String,
    /// The file of its source, unless that is a chunk.
    pub scene: Option<String>,
    pub origin: Origin,
    /// Whether a `KitPersist` lists its position.
    pub lists_position: bool,
    pub is_entity_node: bool,
    pub baseline: Option<Baseline>,
    /// That of a `KitEntity2D`, as it was spawned.
    pub first_entity: Rc<OnceCell<VarDictionary>>,
    /// The parent that its scene gives it, if it has entered under that.
    pub home: Option<InstanceId>,
    /// Where it stood then.
    pub start: Option<Vector2>,
}

pub(super) struct Member {
    pub id: InstanceId,
    pub birth: Birth,
    pub life: Cell<Life>,
    /// The chunk whose root it is under.
    pub under: Cell<Option<chunks::Cell>>,
    /// Where the patrol saw it last.
    pub seen_in: Cell<Option<chunks::Cell>>,
    /// Whether the streamer, and not the game, has taken it from its home.
    pub is_guest: Cell<bool>,
    pub loose_links: RefCell<Vec<LooseLink>>,
}

impl Member {
    pub fn key(&self) -> &str {
        &self.birth.key
    }

    pub fn is_chunk_root(&self) -> bool {
        key::split(self.key()).1.is_empty() && self.birth.origin == Origin::Placed
    }

    /// Whether its absence must be noted, since it would come back otherwise.
    pub fn is_missed(&self) -> bool {
        self.birth.origin != Origin::Built { is_early: false }
    }

    /// Whether freeing its chunk is the way to be rid of it.
    pub fn goes_with_chunk(&self) -> bool {
        self.under.get().is_some() && self.birth.origin != Origin::Spawned { is_pooled: true }
    }

    pub fn is_at_home(&self, node: &Gd<Node>) -> bool {
        self.birth.home.is_some() && node.get_parent().map(|it| it.instance_id()) == self.birth.home
    }

    /// Whether it belongs to the cell in which it stands, with all that is under it. Any other
    /// member belongs to its chunk.
    pub fn is_mobile(&self, node: &Gd<Node>) -> bool {
        match self.birth.origin {
            _ if self.is_chunk_root() => false,
            _ if self.birth.is_entity_node => true,
            Origin::Built { .. } => false,
            Origin::Placed | Origin::Spawned { .. } => {
                self.birth.lists_position || !self.is_at_home(node)
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Members {
    by_id: BTreeMap<InstanceId, Rc<Member>>,
    by_key: FxHashMap<String, Rc<Member>>,
    /// Those that may have loose links.
    pub with_loose_links: BTreeSet<InstanceId>,
}

impl Members {
    pub fn add(&mut self, id: InstanceId, birth: Birth, life: Life) -> Rc<Member> {
        let member = Rc::new(Member {
            id,
            birth,
            life: Cell::new(life),
            under: Cell::default(),
            seen_in: Cell::default(),
            is_guest: Cell::default(),
            loose_links: RefCell::default(),
        });
        self.by_id.insert(id, member.clone());
        self.by_key.insert(member.key().to_owned(), member.clone());
        member
    }

    pub fn remove(&mut self, member: &Member) {
        self.by_id.remove(&member.id);
        self.with_loose_links.remove(&member.id);
        if self
            .by_key
            .get(member.key())
            .is_some_and(|it| it.id == member.id)
        {
            self.by_key.remove(member.key());
        }
    }

    pub fn get(&self, id: InstanceId) -> Option<Rc<Member>> {
        self.by_id.get(&id).cloned()
    }

    pub fn with_key(&self, key: &str) -> Option<Rc<Member>> {
        self.by_key.get(key).cloned()
    }

    /// Oldest first.
    pub fn matching(&self, filter: impl Fn(&Member) -> bool) -> Vec<Rc<Member>> {
        self.by_id
            .values()
            .filter(|it| filter(it))
            .cloned()
            .collect()
    }

    /// Up to `count` of them, from where the last call ended.
    pub fn after(&self, last: Option<InstanceId>, count: usize) -> Vec<Rc<Member>> {
        let rest = (
            last.map_or(Bound::Unbounded, Bound::Excluded),
            Bound::Unbounded,
        );
        self.by_id
            .range(rest)
            .take(count)
            .map(|it| it.1.clone())
            .collect()
    }

    /// The key of any node under the streamer: that of the nearest member, and the way from there.
    pub fn key_of(&self, node: &Gd<Node>, streamer: &Gd<Node>) -> Option<String> {
        let mut line = std::iter::successors(Some(node.clone()), |it| it.get_parent());
        line.find_map(|anchor| {
            let key = match self.by_id.get(&anchor.instance_id()) {
                Some(member) => member.key(),
                None => (anchor == *streamer).then_some(key::STREAMER)?,
            };
            Some(key::join(key, &anchor.get_path_to(node).to_string()))
        })
    }

    /// The reverse of [`key_of`](Self::key_of).
    pub fn find(&self, key: &str, streamer: &Gd<Node>) -> Option<Gd<Node>> {
        let mut prefixes = std::iter::successors(Some(key), |it| Some(it.rsplit_once('/')?.0));
        let (prefix, anchor) = prefixes.find_map(|prefix| match self.by_key.get(prefix) {
            Some(member) => Some((prefix, live(member.id))),
            None => (prefix == key::STREAMER).then(|| (prefix, Some(streamer.clone()))),
        })?;
        match key[prefix.len()..].strip_prefix('/') {
            Some(path) => anchor?.get_node_or_null(path),
            None => anchor,
        }
    }
}

/// The nodes at or under `top` that have a `KitPersist` or are a `KitEntity2D`, parents first.
pub(super) fn holders(top: &Gd<Node>) -> Vec<Gd<Node>> {
    let mut found = Vec::from_iter(is_entity_node(top).then(|| top.clone()));
    if top.get_child_count() > 0 {
        let search = |class: &str| top.find_children_ex("").type_(class).owned(false).done();
        found.extend(
            search("KitPersist")
                .iter_shared()
                .filter_map(|it| it.get_parent()),
        );
        found.extend(search("KitEntity2D").iter_shared());
    }
    if found.len() > 1 {
        let depth = |node: &Gd<Node>| {
            std::iter::successors(node.get_parent(), |it| it.get_parent()).count()
        };
        found.sort_by_cached_key(|it| (depth(it), it.instance_id()));
        found.dedup();
    }
    found
}

pub(super) fn is_entity_node(node: &Gd<Node>) -> bool {
    node.clone().try_cast::<KitEntity2D>().is_ok()
}

/// The properties that a node's markers list, in order.
pub(super) fn listed(node: &Gd<Node>) -> Vec<GString> {
    KitPersist::listed(&KitPersist::markers_of(node))
}

pub(super) fn lists_position(listed: &[GString]) -> bool {
    const PLACES: [&str; 4] = [
        "position",
        "global_position",
        "transform",
        "global_transform",
    ];
    let is_place = |name: &str| PLACES.contains(&name.split(':').next().unwrap_or_default());
    listed.iter().any(|it| is_place(&it.to_string()))
}
