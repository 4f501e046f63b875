//! Ends the tweens that are bound to released nodes.
//!
//! The engine cannot list a node's tweens, and a tween tells its node only by name, in its text.
//! So each pooled root has a name of its own, and one pass over all tweens serves many releases.

use std::cell::RefCell;

use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::FxHashSet;

use super::{direct, scene_tree};

/// How many releases in a frame get a pass of their own. The rest share one.
const PROMPT_PASSES: u32 = 8;

/// Stands between a root's name in its scene and its number.
const SEPARATOR: char = '~';

#[derive(Default)]
struct Sweeper {
    last_number: u64,
    released: FxHashSet<u64>,
    frame: Option<i64>,
    passes: u32,
}

thread_local! {
    static SWEEPER: RefCell<Sweeper> = RefCell::default();
}

/// The name of a pooled root, such as `Bullet~17`.
pub(super) struct UniqueName {
    name: StringName,
    number: u64,
}

impl UniqueName {
    pub fn give(node: &mut Gd<Node>) -> Self {
        let number = SWEEPER.with_borrow_mut(|sweeper| {
            sweeper.last_number += 1;
            sweeper.last_number
        });
        let name = StringName::from(&format!("{}{SEPARATOR}{number}", node.get_name()));
        node.set_name(&name);
        Self { name, number }
    }

    /// Ends the node's tweens now, or else at the next [`sweep`]. Disabled, they stand still.
    pub fn end_tweens(&self, node: &Gd<Node>) {
        if direct::name(node).is_some_and(|name| name != self.name) {
            node.clone().set_name(&self.name);
        }
        let frame = direct::process_frames(&Engine::singleton());
        let is_prompt = SWEEPER.with_borrow_mut(|sweeper| {
            if std::mem::replace(&mut sweeper.frame, frame) != frame {
                sweeper.passes = 0;
            }
            sweeper.passes = sweeper.passes.saturating_add(1);
            sweeper.released.insert(self.number);
            sweeper.passes <= PROMPT_PASSES
        });
        if is_prompt {
            sweep();
        }
    }

    /// Makes sure that no tween of the last use is left.
    pub fn finish_ending_tweens(&self) {
        if SWEEPER.with_borrow(|sweeper| sweeper.released.contains(&self.number)) {
            sweep();
        }
    }
}

pub(super) fn sweep() {
    let released = SWEEPER.with_borrow_mut(|sweeper| std::mem::take(&mut sweeper.released));
    let Some(tree) = scene_tree().filter(|_| !released.is_empty()) else {
        return;
    };
    for mut tween in tree.get_processed_tweens().iter_shared() {
        let text = tween.to_variant().stringify().to_string();
        if bound_number(&text).is_some_and(|number| released.contains(&number)) {
            tween.kill();
        }
    }
}

fn bound_number(tween_text: &str) -> Option<u64> {
    let (_, number) = tween_text.strip_suffix(')')?.rsplit_once(SEPARATOR)?;
    number.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::bound_number;

    #[test]
    fn only_a_pooled_roots_name_gives_a_number() {
        assert_eq!(bound_number("<Tween#-92> (bound to A~b~17)"), Some(17));
        assert_eq!(bound_number("<Tween#-92> (bound to Bullet17)"), None);
        assert_eq!(bound_number("<Tween#-92>"), None);
    }
}
