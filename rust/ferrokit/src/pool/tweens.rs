//! Ends the tweens that are bound to the nodes of released instances.
//!
//! The engine cannot list a node's tweens, and a tween tells its node only by name, in its text.
//! Many nodes are called `Sprite`, so the released ones get another name for a moment, and a tween
//! whose text follows is theirs. One pass over all tweens serves many releases.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::classes::tween::TweenPauseMode;
use godot::classes::{Engine, Tween};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::member::Member;
use super::{direct, live, scene_tree};
use crate::runtime::Connection;

/// How many passes in a frame an acquire can ask for, however few releases each one serves.
const FREE_PASSES: u32 = 8;

/// Beyond those, a pass may look at this many tweens for each release that it serves.
const TWEENS_PER_RELEASE: usize = 8;

#[derive(Default)]
struct Sweeper {
    released: Vec<Weak<Member>>,
    frame: Option<i64>,
    passes: u32,
    /// How many tweens the last pass looked at.
    tweens: usize,
}

thread_local! {
    static SWEEPER: RefCell<Sweeper> = RefCell::default();
}

/// Has the member's tweens ended at the next [`sweep`].
pub(super) fn end_later(member: &Rc<Member>) {
    if !member.has_old_tweens.replace(true) {
        SWEEPER.with_borrow_mut(|sweeper| sweeper.released.push(Rc::downgrade(member)));
    }
}

/// Tells whether the member is rid of its last use's tweens. It is not if ending them would make the
/// time for a frame's acquires grow with the square of their number.
pub(super) fn end_now(member: &Member) -> bool {
    let is_worthwhile = |sweeper: &mut Sweeper| {
        let frame = direct::process_frames(&Engine::singleton());
        if std::mem::replace(&mut sweeper.frame, frame) != frame {
            sweeper.passes = 0;
        }
        sweeper.passes = sweeper.passes.saturating_add(1);
        sweeper.passes <= FREE_PASSES
            || sweeper.tweens <= sweeper.released.len() * TWEENS_PER_RELEASE
    };
    if member.has_old_tweens.get() && SWEEPER.with_borrow_mut(is_worthwhile) {
        sweep();
    }
    !member.has_old_tweens.get()
}

pub(super) fn sweep() {
    let released = SWEEPER.with_borrow_mut(|sweeper| std::mem::take(&mut sweeper.released));
    let released: Vec<_> = released.iter().filter_map(Weak::upgrade).collect();
    if let Some(tree) = scene_tree().filter(|_| !released.is_empty()) {
        let tweens = tree.get_processed_tweens();
        SWEEPER.with_borrow_mut(|sweeper| sweeper.tweens = tweens.len());
        if !tweens.is_empty() {
            end_bound(&tweens, &released, tree);
        }
    }
    for member in released {
        member.has_old_tweens.set(false);
    }
}

fn end_bound(tweens: &Array<Gd<Tween>>, released: &[Rc<Member>], mut tree: Gd<SceneTree>) {
    let mut by_name = FxHashMap::<String, Namesakes>::default();
    for tween in tweens
        .iter_shared()
        .filter(|tween| tween.clone().is_valid())
    {
        if let Some(name) = bound_name(&tween) {
            by_name.entry(name).or_default().tweens.push(tween);
        }
    }
    // Nobody is told of the renaming, apart from a `_notification` of the node itself.
    let was_blocking = tree.is_blocking_signals();
    tree.set_block_signals(true);
    let (mut renamed, mut stand_ins) = (Vec::new(), FxHashMap::default());
    for member in released {
        for part in member.subtree.parts().iter() {
            let name = direct::name(&part.node).unwrap_or_default();
            let Some(namesakes) = by_name.get_mut(&name.to_string()) else {
                continue;
            };
            if !name.contains("@") {
                namesakes.is_suspect = true;
                rename(
                    &part.node,
                    &StringName::from(&format!("{name}~{}", renamed.len())),
                );
                stand_ins.extend(direct::name(&part.node).map(|it| (it.to_string(), member)));
                renamed.push((part.node.clone(), name));
            } else if part.node.get_owner().is_none() {
                // The engine made this name, for this node alone.
                namesakes
                    .tweens
                    .drain(..)
                    .for_each(|tween| end(tween, member));
            } else {
                // A scene that was packed by a script can have such a name, and nothing could give
                // it back. Freeing the node ends its tweens too.
                member
                    .stock
                    .upgrade()
                    .iter()
                    .for_each(|stock| stock.discard(member));
            }
        }
    }
    for (name, namesakes) in by_name.into_iter().filter(|(_, it)| it.is_suspect) {
        for tween in namesakes.tweens {
            let changed = bound_name(&tween).filter(|present| *present != name);
            if let Some(member) = changed.and_then(|name| stand_ins.get(&name)) {
                end(tween, member);
            }
        }
    }
    for (node, name) in renamed.iter().rev() {
        rename(node, name);
    }
    tree.set_block_signals(was_blocking);
}

/// The tweens whose nodes have one name.
#[derive(Default)]
struct Namesakes {
    tweens: Vec<Gd<Tween>>,
    /// Whether a released node has that name.
    is_suspect: bool,
}

fn end(mut tween: Gd<Tween>, member: &Member) {
    tween.kill();
    // The tree drops a dead tween only when it would have advanced it.
    tween.set_pause_mode(TweenPauseMode::PROCESS);
    for signal in ["finished", "loop_finished", "step_finished"] {
        if tween.has_connections(signal) {
            let connections = Connection::parse(&tween.get_signal_connection_list(signal));
            connections
                .iter()
                .for_each(|it| member.subtree.waits.keep(it));
        }
    }
}

fn rename(node: &Gd<Node>, name: &StringName) -> Option<()> {
    let was_blocking = direct::is_blocking_signals(node)?;
    direct::set_block_signals(node, &true);
    live(node)?.set_name(name);
    direct::set_block_signals(node, &was_blocking)
}

fn bound_name(tween: &Gd<Tween>) -> Option<String> {
    name_in(&tween.to_variant().stringify().to_string()).map(str::to_owned)
}

fn name_in(tween_text: &str) -> Option<&str> {
    Some(tween_text.strip_suffix(')')?.split_once(" (bound to ")?.1)
}

#[cfg(test)]
mod tests {
    use super::name_in;

    #[test]
    fn a_name_is_read_whole_whatever_it_holds() {
        assert_eq!(name_in("<Tween#-92> (bound to A~17)"), Some("A~17"));
        assert_eq!(
            name_in("<Tween#-92> (bound to a (bound to b))"),
            Some("a (bound to b)")
        );
        assert_eq!(name_in("<Tween#-92>"), None);
    }
}
