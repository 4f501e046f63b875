//! Packets that are damaged or forged.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ferrokit_rollback::{Dropped, End, MARK, MAX_PACKET, MAX_SNAPSHOT, PeerId, Session, Settings};
use proptest::prelude::*;
use twox_hash::XxHash64;

use crate::network::*;
use crate::online::{check_agreement, party};
use crate::seeded;
use crate::toy::{Dice, Hand, Toy};

thread_local! {
    /// The bytes that this thread holds, and the most that it has held.
    static HELD: Cell<(isize, isize)> = const { Cell::new((0, 0)) };
}

struct Counting;

fn count(bytes: isize) {
    HELD.with(|it| it.update(|(now, most)| (now + bytes, most.max(now + bytes))));
}

// SAFETY: it only passes each call on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller keeps the contract of `alloc`.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: the pointer is from `alloc`, and so from the system's allocator.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// By how many bytes the memory rose at most during `work`.
fn peak_of(work: impl FnOnce()) -> isize {
    let (before, _) = HELD.get();
    HELD.set((before, before));
    work();
    HELD.get().1 - before
}

/// What anyone who knows the token can make of a message.
fn seal(token: u64, body: &[u8]) -> Vec<u8> {
    let seed = if body.first() == Some(&0) { 0 } else { token };
    let hash = (XxHash64::oneshot(seed, body) as u32).to_le_bytes();
    [&[MARK][..], &hash, body].concat()
}

fn mutate(bytes: &mut Vec<u8>, dice: &mut Dice) {
    for _ in 0..1 + dice.below(3) {
        let index = dice.below(bytes.len().min(40) as u64 + 1) as usize;
        match dice.below(6) {
            0 => bytes.truncate(index),
            1 => bytes.insert(index, dice.below(256) as u8),
            2 => drop(bytes.splice(index..index, [0xFF, 0xFF, 0xFF, 0xFF, dice.below(16) as u8])),
            3 => bytes.extend((0..dice.below(1500)).map(|it| it as u8)),
            _ if index < bytes.len() => bytes[index] = dice.below(256) as u8,
            _ => {}
        }
    }
}

/// A game of three with a packet of each kind on its tap.
fn tapped(seed: u64) -> (Network, Vec<(PeerId, PeerId, Vec<u8>)>) {
    let mut network = Network::new(
        seed,
        Wires {
            delay: 30_000,
            ..Wires::default()
        },
        Hand::Stick,
    );
    network.tapped = Some(Vec::new());
    network.peers[0].toy.ballast = 12_000;
    network.join(Hand::Keys);
    network.join(Hand::Stick).toy.slip = Some(25);
    network.run(100);
    let mut packets = network.tapped.take().unwrap();
    let mut seen = std::collections::BTreeMap::new();
    // The most recent of each kind, so that the frequent kinds do not crowd out the others.
    packets.reverse();
    packets.retain(|it| {
        *seen
            .entry((it.0, it.1, it.2[5]))
            .and_modify(|it| *it += 1)
            .or_insert(0)
            < 4
    });
    let kinds = std::collections::BTreeSet::from_iter(packets.iter().map(|it| it.2[5]));
    assert_eq!(Vec::from_iter(kinds), [0, 2, 3, 4, 5, 6, 7]);
    (network, packets)
}

fn deliver(network: &mut Network, from: PeerId, to: PeerId, bytes: &[u8]) {
    let peer = &mut network.peers[to as usize - 1];
    peer.session.receive(from, bytes, &mut peer.toy);
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_damaged_packet_is_counted_and_changes_nothing(seed: u64) {
        let (mut network, mut dice) = (party(2, Wires::default(), Hand::Stick), Dice(seed));
        let (mut damaged, mut too_large) = (0, 0);
        for _ in 0..100 {
            network.tapped = Some(Vec::new());
            network.run(1);
            for (from, to, sent) in network.tapped.take().unwrap() {
                let mut bytes = sent.clone();
                mutate(&mut bytes, &mut dice);
                if bytes != sent {
                    *(if bytes.len() > MAX_PACKET { &mut too_large } else { &mut damaged }) += 1;
                    deliver(&mut network, from, to, &bytes);
                }
            }
        }
        let total = |of: fn(Dropped) -> u64| network.peers.iter().map(|it| of(it.session.dropped())).sum::<u64>();
        prop_assert_eq!((total(|it| it.damaged), total(|it| it.too_large)), (damaged, too_large));
        check_agreement(&network, 1);
    }

    #[test]
    fn forging_guest_neither_stops_nor_splits_the_others(seed: u64) {
        let ((mut network, packets), mut dice) = (tapped(seed), Dice(seed));
        network.peers.iter_mut().for_each(|it| it.toy.takes_notes = false);
        let peak = peak_of(|| {
            for _ in 0..3000 {
                let mut body = packets[dice.below(packets.len() as u64) as usize].2[5..].to_vec();
                mutate(&mut body, &mut dice);
                deliver(&mut network, 3, HOST, &seal(3, &body));
                network.run(u64::from(dice.chance(5)));
            }
        });
        prop_assert!(peak < 500_000, "{peak}");
        network.run(400);
        let before = network.peers[1].session.confirmed();
        network.run(100);
        let guest = &network.peers[1];
        prop_assert_eq!((&guest.end, &guest.desyncs[..]), (&None, &[][..]));
        prop_assert!(guest.session.confirmed() > before + 50);
    }

    #[test]
    fn forging_host_cannot_crash_a_guest_or_fill_its_memory(seed: u64) {
        let ((mut network, packets), mut dice) = (tapped(seed), Dice(seed));
        network.join(Hand::Keys);
        network.peers.iter_mut().for_each(|it| it.toy.takes_notes = false);
        let peak = peak_of(|| {
            for _ in 0..3000 {
                let mut body = packets[dice.below(packets.len() as u64) as usize].2[5..].to_vec();
                mutate(&mut body, &mut dice);
                let to = 2 + dice.below(3) as PeerId;
                deliver(&mut network, HOST, to, &seal(to as u64, &body));
                network.run(u64::from(dice.chance(5)));
            }
        });
        prop_assert!(peak < 1_000_000, "{peak}");
    }
}

#[test]
fn nobody_speaks_for_another_player_or_for_the_host() {
    let mut network = party(2, Wires::default(), Hand::Stick);
    network.tapped = Some(Vec::new());
    network.run(1);
    let packets = network.tapped.take().unwrap();
    let body = |from, to| {
        &packets
            .iter()
            .find(|it| (it.0, it.1) == (from, to))
            .unwrap()
            .2[5..]
    };
    deliver(&mut network, 3, HOST, &seal(3, body(2, HOST)));
    deliver(&mut network, 3, HOST, &seal(3, body(HOST, 2)));
    deliver(&mut network, 3, 2, &seal(2, body(HOST, 2)));
    let forged = network.peers.iter().map(|it| it.session.dropped().forged);
    assert_eq!(Vec::from_iter(forged), [2, 1, 0]);
    network.run(100);
    check_agreement(&network, 1);
}

#[test]
fn guest_takes_a_snapshot_only_from_the_host_and_up_to_the_limit() {
    let chunk = |size: usize, bytes: &[u8]| {
        let message = (2u8, 0u32, size as u32, 0u32, bytes);
        seal(7, &postcard::to_stdvec(&message).unwrap())
    };
    let (mut session, mut toy) = (Session::guest(HOST, BUILD, 7), Toy::new(1, Hand::Keys));
    let bomb = [&u32::MAX.to_le_bytes()[..], &[0; 8]].concat();
    let peak = peak_of(|| {
        session.receive(5, &chunk(12, &bomb), &mut toy);
        session.receive(HOST, &chunk(MAX_SNAPSHOT + 1, &[0; 1100]), &mut toy);
        session.receive(HOST, &chunk(12, &bomb), &mut toy);
        session.advance(&Settings::default(), &mut toy);
    });
    let dropped = session.dropped();
    assert_eq!(
        (dropped.forged, dropped.too_large, dropped.total()),
        (1, 1, 2)
    );
    let events = session.take_events();
    assert!(matches!(
        events[..],
        [ferrokit_rollback::Event::Ended(End::TooLarge)]
    ));
    assert!(peak < 10_000 && toy.state == 1);
}

#[test]
fn long_game_with_comings_and_goings_holds_little_more_than_its_replay() {
    let mut network = party(1, Wires::default(), Hand::Keys);
    network
        .peers
        .iter_mut()
        .for_each(|it| it.toy.takes_notes = false);
    let peak = peak_of(|| {
        for attempt in 10..110 {
            network.add(
                3,
                Session::guest(HOST, BUILD, attempt),
                Toy::new(1, Hand::Keys),
            );
            network.run(100);
            assert!(network.peers[2].players().contains(&3));
            network.peers.pop();
        }
    });
    assert!(peak < 300_000, "{peak}");
}
