//! The properties of members that hold other nodes, which may be asleep.

use godot::prelude::*;

use super::live;
use super::member::{Life, LooseLink, Member};
use super::stream::Stream;
use crate::runtime::deep_copy;
use crate::save::shared::{
    Restoring, captured_links, find_outside, has_same_contents, path_outside, put_captured,
    restore_nodes,
};

/// What a link to a node is saved as.
pub(super) fn name(stream: &Stream, node: &Gd<Node>) -> String {
    let streamer = stream.node();
    let key = streamer.and_then(|it| stream.members.borrow().key_of(node, &it));
    key.unwrap_or_else(|| path_outside(node))
}

/// The reverse of [`name`].
pub(super) fn find(stream: &Stream, name: &str) -> Option<Gd<Node>> {
    let streamer = stream.node()?;
    match name.starts_with('/') {
        true => find_outside(name, &streamer),
        false => stream.members.borrow().find(name, &streamer),
    }
}

fn value_of(member: &Member, property: &GString) -> Option<Variant> {
    Some(live(member.id)?.get_indexed(&NodePath::from(property)))
}

/// Notes the links among the properties that a restore has named as lost, and gives the others.
pub(super) fn note_loose(
    stream: &Stream,
    member: &Member,
    state: &VarDictionary,
    mut lost: Vec<GString>,
) -> Vec<GString> {
    let mut loose = Vec::new();
    for (section, property, saved) in captured_links(state) {
        if lost.extract_if(.., |it| *it == property).count() > 0 {
            let left = value_of(member, &property).unwrap_or_default();
            // The game may change a container in place.
            let left = deep_copy(&left).unwrap_or(left);
            loose.push(LooseLink {
                section,
                property,
                saved,
                left,
            });
        }
    }
    if !loose.is_empty() {
        stream
            .members
            .borrow_mut()
            .with_loose_links
            .insert(member.id);
    }
    member.loose_links.replace(loose);
    lost
}

/// Puts into a node's state the loose links whose properties the game has not set since.
pub(super) fn keep_loose(member: &Member, state: &mut VarDictionary) {
    let links = member.loose_links.borrow().clone();
    for link in links {
        if value_of(member, &link.property).is_some_and(|it| has_same_contents(&it, &link.left)) {
            put_captured(state, &link.section, &link.property, &link.saved);
        }
    }
}

/// Tries all loose links again, after more nodes have entered.
pub(super) fn tie_loose(stream: &Stream) {
    let waiting = std::mem::take(&mut stream.members.borrow_mut().with_loose_links);
    for id in waiting {
        let member = stream.members.borrow().get(id);
        let Some(member) = member.filter(|it| it.life.get() == Life::Awake) else {
            continue;
        };
        let mut state = VarDictionary::new();
        keep_loose(&member, &mut state);
        let Some(node) = live(id) else { continue };
        let restoring = [Restoring {
            node,
            state: &state,
        }];
        let lost = restore_nodes(&restoring, &|it| find(stream, it)).pop();
        note_loose(stream, &member, &state, lost.unwrap_or_default());
    }
}
