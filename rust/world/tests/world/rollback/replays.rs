//! Random games, played again from their snapshots.

use std::io::{Read, Write};
use std::ops::Range;
use std::process::{Command, Stdio};

use ferrokit_world::{Snapshot, TypeKey, World};

use super::game::{Dice, Outcome, look, play, remove, start};
use crate::support::*;

const FRAMES: usize = 160;

/// A few seeds, or as many as `FERROKIT_SEEDS` says, for a longer search.
fn seeds() -> Range<u64> {
    0..std::env::var("FERROKIT_SEEDS").map_or(3, |count| count.parse().unwrap())
}

/// A game that was played once, with no restore.
struct Recording {
    seed: u64,
    /// The state before each frame.
    snapshots: Vec<Snapshot>,
    outcomes: Vec<Outcome>,
}

impl Recording {
    fn new(seed: u64, bodies: usize, frames: usize) -> Self {
        let mut world = start(bodies);
        world.set_threads(1).unwrap();
        let frame = |frame| (world.snapshot().unwrap(), play(&mut world, seed, frame));
        let (snapshots, outcomes) = (0..frames).map(frame).unzip();
        Self {
            seed,
            snapshots,
            outcomes,
        }
    }

    #[track_caller]
    fn assert_repeats(&self, world: &mut World, frames: Range<usize>) {
        let (seed, first) = (self.seed, frames.start);
        for frame in frames.take_while(|it| *it < self.outcomes.len()) {
            let outcome = play(world, seed, frame);
            assert_eq!(
                outcome, self.outcomes[frame],
                "seed {seed}, frame {frame}, from {first}"
            );
        }
    }
}

#[test]
fn replay_repeats_every_checksum_and_event_whatever_came_between() {
    for seed in seeds() {
        let (recording, mut dice) = (Recording::new(seed, 24, FRAMES), Dice(seed));
        let events = recording.outcomes.iter().flat_map(|it| &it.events);
        assert!(events.count() > 100, "seed {seed} tests little");
        let mut world = earth();
        for _ in 0..8 {
            let frame = dice.below(FRAMES);
            world.restore(&recording.snapshots[frame]).unwrap();
            recording.assert_repeats(&mut world, frame..frame + 30);
            // A wrong prediction, which the next restore undoes.
            (0..dice.below(4)).for_each(|frame| drop(play(&mut world, !seed >> 24, frame)));
        }
    }
}

#[test]
fn game_that_is_restored_on_every_frame_and_watched_by_casts_plays_the_same() {
    for seed in seeds() {
        let (recording, mut dice) = (Recording::new(seed, 24, FRAMES), Dice(seed));
        let mut world = earth();
        world.restore(&recording.snapshots[0]).unwrap();
        for frame in 0..FRAMES {
            world.restore(&world.snapshot().unwrap()).unwrap();
            (0..dice.below(4)).for_each(|_| drop(look(&mut world, &mut dice)));
            recording.assert_repeats(&mut world, frame..frame + 1);
        }
    }
}

#[test]
fn game_that_goes_through_bytes_on_every_frame_plays_the_same() {
    for seed in seeds() {
        let recording = Recording::new(seed, 24, FRAMES);
        let mut world = earth();
        world.restore(&recording.snapshots[0]).unwrap();
        for frame in 0..FRAMES {
            world
                .restore(&through_bytes(&world.snapshot().unwrap()))
                .unwrap();
            recording.assert_repeats(&mut world, frame..frame + 1);
        }
    }
}

#[test]
fn two_threads_repeat_what_one_did() {
    for seed in seeds().step_by(3) {
        // Rapier only shares out work of some size.
        let recording = Recording::new(seed, 900, 40);
        let mut world = earth();
        world.set_threads(2).unwrap();
        for frame in [0, 25] {
            world.restore(&recording.snapshots[frame]).unwrap();
            recording.assert_repeats(&mut world, frame..FRAMES);
        }
    }
}

#[test]
fn listening_changes_neither_the_game_nor_the_contacts_that_are_heard() {
    for seed in seeds() {
        let (recording, mut dice) = (Recording::new(seed, 24, FRAMES), Dice(seed));
        let mut world = World::new();
        world.restore(&recording.snapshots[0]).unwrap();
        for (frame, expected) in recording.outcomes.iter().enumerate() {
            let listening = dice.one_in(2);
            world.set_listening(listening);
            let outcome = play(&mut world, seed, frame);
            let contacts = |of: &Outcome| {
                with(of.events.clone(), |it| {
                    it.retain(|it| it.contains(" contact "))
                })
            };
            if listening {
                assert_eq!(
                    contacts(&outcome),
                    contacts(expected),
                    "seed {seed}, frame {frame}"
                );
            }
            // Scripts hear hits too, which a late listener gets anew.
            if world.count_with_disabled(TypeKey::of::<ferrokit_world::Script>()) > 0 {
                break;
            }
            assert_eq!(
                outcome.checksum, expected.checksum,
                "seed {seed}, frame {frame}"
            );
        }
    }
}

#[test]
fn each_start_has_one_end() {
    for seed in seeds() {
        let mut world = start(24);
        let mut events: Vec<_> = (0..FRAMES)
            .flat_map(|frame| play(&mut world, seed, frame).events)
            .collect();
        while let Some(entity) = { world.entities_with_disabled(TypeKey::ANY).next() } {
            remove(&mut world, entity.transform(), &mut events);
        }
        // Counted by entity, since a component's index changes when another one goes.
        let mut open = std::collections::HashMap::<_, i32>::new();
        for event in &events {
            let words: Vec<_> = event.split([' ', '/']).collect();
            let count = open.entry((words[2], words[4])).or_default();
            *count += if words[0] == "Started" { 1 } else { -1 };
            assert!(*count >= 0, "seed {seed}: {event} had no start");
        }
        assert!(open.values().all(|count| *count == 0), "seed {seed}");
    }
}

const HANDOVER: usize = 45;

#[test]
fn second_process_repeats_the_game_from_bytes() {
    for seed in 0..2 {
        let recording = Recording::new(seed, 24, FRAMES);
        let bytes = recording.snapshots[HANDOVER].to_bytes(&mut Ids).unwrap();
        let mut child = Command::new(std::env::current_exe().unwrap())
            .args([
                "--exact",
                "rollback::replays::second_process",
                "--ignored",
                "--nocapture",
            ])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let input = [&[seed as u8], &bytes[..]].concat();
        child.stdin.take().unwrap().write_all(&input).unwrap();
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        let found: Vec<_> = output
            .lines()
            .filter(|it| it.starts_with("Outcome"))
            .collect();
        let expected: Vec<_> = recording.outcomes[HANDOVER..]
            .iter()
            .map(|it| format!("{it:?}"))
            .collect();
        assert_eq!(found, expected);
    }
}

#[test]
#[ignore = "the test above runs it, and gives it a seed and a snapshot"]
fn second_process() {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).unwrap();
    let Some((seed, bytes)) = input.split_first() else {
        return;
    };
    let mut world = start(0);
    world.set_threads(2).unwrap();
    world
        .restore(&Snapshot::from_bytes(bytes, &mut Ids).unwrap())
        .unwrap();
    for frame in HANDOVER..FRAMES {
        println!("\n{:?}", play(&mut world, (*seed).into(), frame));
    }
}
