//! Which sounds a voice limit cuts off.

/// How much a sound would be missed. The order of the fields is the order in which they count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Worth {
    pub priority: i64,
    pub is_in_earshot: bool,
    /// It loops, so cutting it off silences it for good.
    pub is_endless: bool,
}

/// The indices of the sounds to cut off so that a new one fits into `limit`, or `None` if it is
/// the new one that has to go. `playing` is ordered oldest first, and holds at least `limit`.
///
/// A new sound in earshot cuts off any of its own priority, or a level full of loops would have no effects at all.
pub(super) fn choose_cut(playing: &[Worth], new: Worth, limit: usize) -> Option<Vec<usize>> {
    let mut cut = Vec::from_iter(0..playing.len());
    cut.sort_by_key(|&index| playing[index]);
    cut.truncate(playing.len() + 1 - limit);
    let gives_way = |old: Worth| old <= new || (new.is_in_earshot && old.priority == new.priority);
    (cut.iter().all(|&index| gives_way(playing[index]))).then_some(cut)
}

#[cfg(test)]
mod tests {
    use super::*;

    const fn worth(is_in_earshot: bool, is_endless: bool) -> Worth {
        Worth {
            priority: 0,
            is_in_earshot,
            is_endless,
        }
    }

    const FAR_SHOT: Worth = worth(false, false);
    const FAR_LOOP: Worth = worth(false, true);
    const SHOT: Worth = worth(true, false);
    const LOOP: Worth = worth(true, true);

    #[test]
    fn the_unheard_go_first_then_those_that_end_then_the_oldest() {
        let playing = [LOOP, SHOT, FAR_LOOP, SHOT, FAR_SHOT, LOOP];
        assert_eq!(choose_cut(&playing, SHOT, 6), Some(vec![4]));
        assert_eq!(choose_cut(&playing, SHOT, 1), Some(vec![4, 2, 1, 3, 0, 5]));
    }

    #[test]
    fn a_new_sound_out_of_earshot_cuts_off_nothing_that_is_missed_more() {
        assert_eq!(choose_cut(&[SHOT], FAR_LOOP, 1), None);
        assert_eq!(choose_cut(&[FAR_LOOP], FAR_SHOT, 1), None);
        assert_eq!(choose_cut(&[SHOT, FAR_SHOT], FAR_SHOT, 2), Some(vec![1]));
    }

    #[test]
    fn priority_counts_before_all_else() {
        let speech = Worth {
            priority: 1,
            ..FAR_SHOT
        };
        assert_eq!(choose_cut(&[speech, LOOP], SHOT, 2), Some(vec![1]));
        assert_eq!(choose_cut(&[speech], LOOP, 1), None);
        assert_eq!(choose_cut(&[LOOP], speech, 1), Some(vec![0]));
    }

    #[test]
    fn a_new_sound_in_earshot_plays_also_among_loops() {
        assert_eq!(choose_cut(&[LOOP, LOOP], SHOT, 2), Some(vec![0]));
    }
}
