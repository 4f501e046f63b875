//! Replays, and the sync test.

use ferrokit_rollback::{End, Event, Session, Settings, Tick};
use proptest::prelude::*;
use twox_hash::XxHash64;

use crate::network::*;
use crate::online::party;
use crate::seeded;
use crate::toy::{Hand, Toy};

/// Gives the ticks of its desyncs.
fn play(bytes: &[u8], toy: &mut Toy) -> Result<Vec<Tick>, End> {
    let (mut session, mut desyncs) = (Session::playback(bytes, BUILD, toy)?, Vec::new());
    for _ in 0..2000 {
        session.advance(&Settings::default(), toy);
        toy.confirm(session.confirmed());
        for event in session.take_events() {
            match event {
                Event::Desynced { tick, .. } => desyncs.push(tick),
                Event::Ended(End::Finished) => return Ok(desyncs),
                Event::Ended(end) => return Err(end),
                _ => {}
            }
        }
    }
    Err(End::Stopped)
}

fn replay_of(peer: &mut Peer) -> Vec<u8> {
    peer.session.replay(&mut peer.toy).unwrap().unwrap()
}

fn recorded() -> Vec<u8> {
    replay_of(&mut party(1, Wires::default(), Hand::Keys).peers[0])
}

#[test]
fn replay_of_any_peer_repeats_the_ticks_that_it_confirmed() {
    let wires = Wires {
        delay: 60_000,
        loss: 10,
        ..Wires::default()
    };
    let mut network = party(2, wires, Hand::Stick);
    network.join(Hand::Wild);
    network.run(200);
    network.peers[1].session.stop(End::Stopped);
    network.run(200);
    for peer in &mut network.peers {
        let mut toy = Toy::new(77, Hand::Keys);
        assert_eq!(play(&replay_of(peer), &mut toy), Ok(vec![]));
        assert_eq!(toy.confirmed, peer.toy.confirmed);
    }
}

#[test]
fn game_that_has_changed_is_told_so_once() {
    let mut toy = Toy::new(77, Hand::Keys);
    toy.slip = Some(70);
    assert_eq!(play(&recorded(), &mut toy), Ok(vec![90]));
}

#[test]
fn other_build_and_any_damage_are_refused_before_the_game_changes() {
    let (bytes, mut toy) = (recorded(), Toy::new(77, Hand::Keys));
    let refusal = Session::playback(&bytes, "toy 2", &mut toy).err().unwrap();
    assert!(
        refusal
            .to_string()
            .contains(r#""toy 1", and this is "toy 2""#)
    );
    for index in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[index] ^= 4;
        assert!(play(&flipped, &mut toy).is_err() && play(&bytes[..index], &mut toy).is_err());
    }
    assert_eq!(toy.state, 77);
}

#[test]
fn forged_replay_plays_or_is_refused() {
    let bytes = recorded();
    let edits = prop::collection::vec((24..bytes.len(), any::<u8>()), 1..4);
    proptest!(seeded(1000), |(edits in edits)| {
        let mut bytes = bytes.clone();
        edits.into_iter().for_each(|(index, byte)| bytes[index] = byte);
        let hash = XxHash64::oneshot(0, &bytes[24..]);
        bytes[16..24].copy_from_slice(&hash.to_le_bytes());
        let mut toy = Toy::new(77, Hand::Keys);
        if play(&bytes, &mut toy).is_err_and(|it| it != End::Stopped) {
            prop_assert_eq!((toy.state, toy.steps), (77, 0));
        }
    });
}

fn sync_test(toy: Toy) -> Network {
    let mut network = Network::new(1, Wires::default(), Hand::Keys);
    let peer = &mut network.peers[0];
    peer.toy = toy;
    peer.session = Session::sync_test(HOST, BUILD, &mut peer.toy).unwrap();
    network.run(100);
    network
}

#[test]
fn sync_test_rolls_back_in_every_tick_and_passes_a_sound_game() {
    let network = sync_test(Toy::new(1, Hand::Stick));
    let peer = &network.peers[0];
    assert_eq!(
        (peer.session.rollbacks(), peer.session.confirmed()),
        (100, 92)
    );
    crate::online::check_agreement(&network, 1);
}

#[test]
fn sync_test_finds_state_that_is_not_saved_and_changes_between_ticks() {
    let mut toy = Toy::new(1, Hand::Keys);
    toy.counts_steps = true;
    assert_eq!(sync_test(toy).peers[0].desyncs[0].0, 1);

    let mut network = sync_test(Toy::new(1, Hand::Keys));
    let state = network.peers[0].toy.state;
    network.peers[0].toy.state = 5;
    network.run(50);
    assert_eq!(network.peers[0].desyncs, [(100, Some((5, state)))]);
}
