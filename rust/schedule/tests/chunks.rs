//! Walks a target at random over a slow disk, and checks what the chunks are told to do.

use std::collections::{BTreeMap, BTreeSet};

use ferrokit_schedule::chunks::{Cell, Chore, Chunks, MAX_ARRIVING, Stage, cell_at};
use proptest::prelude::*;

const STEPS_PER_CHUNK: u32 = 3;

/// Does the chores, as a streamer would.
#[derive(Default)]
struct Game {
    chunks: Chunks,
    /// The frames that each read has left.
    reads: BTreeMap<Cell, u32>,
    /// How many steps of each chunk are in the tree.
    tree: BTreeMap<Cell, u32>,
    read_count: usize,
}

fn is_broken(cell: Cell) -> bool {
    (cell[0] + 2 * cell[1]).rem_euclid(7) == 3
}

/// Found by measuring the gap to each cell nearby.
fn cells_within(target: [f64; 2], reach: f64) -> BTreeSet<Cell> {
    let [x, y] = cell_at(target);
    let near = (-6..=6).flat_map(|dx| (-6..=6).map(move |dy| [x + dx, y + dy]));
    let touches =
        |cell: i32, at: f64| f64::from(cell) <= at + reach && f64::from(cell + 1) > at - reach;
    near.filter(|it| touches(it[0], target[0]) && touches(it[1], target[1]))
        .collect()
}

impl Game {
    fn frame(&mut self, latency: u32, steps: u32) {
        self.reads.values_mut().for_each(|it| *it -= 1);
        for (cell, _) in self.reads.extract_if(.., |_, left| *left == 0) {
            let stage = [Stage::Entering, Stage::Failed][usize::from(is_broken(cell))];
            self.chunks.report(cell, stage);
        }
        for _ in 0..steps {
            match self.chunks.due() {
                None => break,
                Some(Chore::Read(cell)) => {
                    assert!(self.chunks.is_wanted(cell) && !self.tree.contains_key(&cell));
                    assert_eq!(self.reads.insert(cell, latency), None);
                    self.read_count += 1;
                }
                Some(Chore::Enter(cell)) => {
                    assert!(!self.reads.contains_key(&cell) && !is_broken(cell));
                    let made = self.tree.entry(cell).or_default();
                    *made += 1;
                    assert!(*made <= STEPS_PER_CHUNK);
                    if *made == STEPS_PER_CHUNK {
                        self.chunks.report(cell, Stage::Present);
                    }
                }
                Some(Chore::Leave(cell)) => match self.tree.remove(&cell) {
                    Some(made @ 2..) => _ = self.tree.insert(cell, made - 1),
                    _ => self.chunks.forget(cell),
                },
            }
        }
        assert!(self.reads.len() <= MAX_ARRIVING);
    }

    fn settle(&mut self) {
        for _ in 0..2000 {
            if self.chunks.is_settled() {
                return assert_eq!(self.chunks.due(), None);
            }
            self.frame(1, 8);
        }
        panic!("it never settles: {:?}", self.chunks);
    }
}

fn moves() -> impl Strategy<Value = Vec<([f64; 2], u32, u32)>> {
    let by = |most: f64| [-most..most, -most..most];
    let step = prop_oneof![8 => by(0.4), 3 => by(1.5), 1 => by(500.0)];
    prop::collection::vec((step, 1..20_u32, 0..6_u32), 1..200)
}

proptest! {
    #[test]
    fn any_walk_ends_with_the_chunks_around_the_target(
        moves in moves(),
        radius in 0.0..2.5_f64,
        margin in 0.0..1.0_f64,
    ) {
        let (mut game, mut target) = (Game::default(), [0.0; 2]);
        let side = (2.0 * (radius + margin)).ceil() as usize + 1;
        for (by, latency, steps) in moves {
            target = [target[0] + by[0], target[1] + by[1]];
            game.chunks.aim(target, radius, margin);
            game.frame(latency, steps);
            prop_assert!(game.tree.len() <= 3 * side * side + MAX_ARRIVING);
        }
        game.settle();
        let kept = cells_within(target, radius + margin);
        prop_assert!(game.tree.iter().all(|(it, made)| kept.contains(it) && *made == STEPS_PER_CHUNK));
        for cell in cells_within(target, radius) {
            prop_assert_eq!(game.tree.contains_key(&cell), !is_broken(cell));
        }
    }
}

#[test]
fn pacing_at_a_border_reads_nothing_again() {
    let mut game = Game::default();
    for turn in 0..20 {
        game.chunks.aim([[0.9, 1.1][turn % 2], 0.5], 1.0, 0.5);
        game.settle();
    }
    assert_eq!(game.read_count, 12);
}

#[test]
fn after_a_teleport_the_ground_comes_before_the_clean_up() {
    let mut game = Game::default();
    game.chunks.aim([0.5, 0.5], 1.0, 0.5);
    game.settle();
    game.chunks.aim([70.5, 0.5], 1.0, 0.5);
    assert_eq!(game.chunks.due(), Some(Chore::Read([70, 0])));
    game.chunks.report([70, 0], Stage::Entering);
    let next = std::iter::from_fn(|| game.chunks.due()).find(|it| !matches!(it, Chore::Read(_)));
    assert_eq!(next, Some(Chore::Enter([70, 0])));
}

#[test]
fn target_at_the_end_of_the_grid_has_a_cell() {
    let mut chunks = Chunks::default();
    chunks.aim([1e30, -1e30], 2.0, 0.5);
    assert_eq!(chunks.due(), Some(Chore::Read([i32::MAX, i32::MIN])));
    assert_eq!(chunks.due(), None);
}
