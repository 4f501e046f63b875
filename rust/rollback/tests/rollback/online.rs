//! Honest peers on bad networks.

use ferrokit_rollback::{End, Input, MAX_PEERS, MAX_SNAPSHOT, Reason, Session, Tick};
use proptest::prelude::*;

use crate::network::*;
use crate::seeded;
use crate::toy::{Dice, Hand, Toy};

const HANDS: [Hand; 3] = [Hand::Keys, Hand::Stick, Hand::Wild];

fn delayed(milliseconds: u64) -> Wires {
    Wires {
        delay: milliseconds * 1000,
        ..Wires::default()
    }
}

/// A host and so many guests, who have all played for a while.
pub fn party(guests: usize, wires: Wires, hand: Hand) -> Network {
    let mut network = Network::new(1, wires, hand);
    (0..guests).for_each(|_| _ = network.join(hand));
    network.run(200);
    assert_eq!(network.peers[0].players().len(), guests + 1);
    network
}

/// Holds what each peer has confirmed against the host's ticks, played one after the other, and
/// those against what the players did.
pub fn check_agreement(network: &Network, seed: u64) {
    let truth = &network.peers[0].toy.confirmed;
    let mut state = seed;
    for (index, (tick, played)) in truth.iter().enumerate() {
        state = played.follow(state);
        assert_eq!((*tick, played.state), (index as Tick, state));
    }
    for peer in &network.peers {
        assert_eq!(peer.desyncs, []);
        let ticks = peer.toy.confirmed.iter().map(|it| it.0);
        assert!(ticks.is_sorted_by(|a, b| a + 1 == *b));
        for (tick, played) in &peer.toy.confirmed {
            if let Some((_, true_one)) = truth.get(*tick as usize) {
                assert_eq!(played, true_one, "tick {tick} of peer {}", peer.id);
            }
            assert!((played.sounds()).all(|it| peer.toy.heard.contains_key(&(*tick, it))));
        }
        assert!(peer.toy.heard.values().all(|count| *count == 1));

        let frames = truth.iter().flat_map(|it| &it.1.frame);
        let mut taken: Vec<Input> =
            (frames.filter(|it| it.0 == peer.id).map(|it| it.1.clone())).collect();
        let mut read = peer.toy.read.clone();
        taken.dedup();
        read.dedup();
        assert!(read.starts_with(&taken), "the inputs of peer {}", peer.id);
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Fate {
    Stays,
    JoinsLate,
    Stalls,
    Leaves,
    Vanishes,
}

fn wires() -> impl Strategy<Value = Wires> {
    let parts = (0..=250_000u64, 0..=60_000u64, 0..=20u64, 0..=10u64);
    parts.prop_map(|(delay, jitter, loss, duplicates)| Wires {
        delay,
        jitter,
        loss,
        duplicates,
    })
}

fn fates() -> impl Strategy<Value = Vec<Fate>> {
    use Fate::*;
    let fate = prop::sample::select(&[Stays, JoinsLate, Stalls, Leaves, Vanishes][..]);
    prop::collection::vec(fate, 1..=3)
}

fn vary(peer: &mut Peer, dice: &mut Dice) {
    peer.period = TICK * (980 + dice.below(41)) / 1000;
    peer.settings.input_delay = dice.below(6) as Tick;
    peer.settings.max_prediction = 8 + dice.below(25) as Tick;
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn peers_agree_on_every_tick_whatever_the_network_does(seed: u64, wires in wires(), fates in fates()) {
        let mut dice = Dice(seed);
        let mut network = Network::new(seed, wires, HANDS[dice.below(3) as usize]);
        let join = |network: &mut Network, dice: &mut Dice| vary(network.join(HANDS[dice.below(3) as usize]), dice);
        let mut fates = fates;
        fates.sort_by_key(|it| *it == Fate::JoinsLate);
        let early = fates.iter().filter(|it| **it != Fate::JoinsLate).count();
        vary(&mut network.peers[0], &mut dice);
        network.peers[0].toy.ballast = dice.below(40_000) as usize;
        network.peers[0].settings.min_players = 1 + dice.below(early as u64 + 1) as usize;
        (0..early).for_each(|_| join(&mut network, &mut dice));
        network.run(400);

        for (index, fate) in (1..).zip(&fates) {
            match fate {
                Fate::Stays => {}
                Fate::JoinsLate => join(&mut network, &mut dice),
                // The host stalls too, now and then.
                Fate::Stalls => network.peers[index * dice.below(4).min(1) as usize].due += dice.below(70) * TICK,
                Fate::Leaves => network.peers[index].session.stop(End::Stopped),
                Fate::Vanishes => network.peers[index].due = u64::MAX,
            }
            network.run(dice.below(60));
        }
        network.run(800);
        let before = network.peers[0].session.confirmed();
        network.run(200);

        check_agreement(&network, seed);
        let is_there = |index: &usize| *index == 0 || !matches!(fates[index - 1], Fate::Leaves | Fate::Vanishes);
        let there = Vec::from_iter((0..network.peers.len()).filter(is_there).map(|it| &network.peers[it]));
        for peer in &there {
            prop_assert_eq!(&peer.end, &None);
            prop_assert_eq!(peer.players(), Vec::from_iter(there.iter().map(|it| it.id)));
            prop_assert!(peer.session.confirmed() > before, "the game goes on");
            prop_assert!(peer.toy.deepest_rewind <= peer.settings.max_prediction);
            prop_assert_eq!(peer.session.dropped().forged + peer.session.dropped().too_large, 0);
        }
    }

    #[test]
    fn desync_is_found_reported_and_repaired(seed: u64, wires in wires(), slip in 500..600u32) {
        let mut network = Network::new(seed, wires, Hand::Stick);
        network.join(Hand::Keys).toy.slip = Some(slip);
        network.peers.iter_mut().for_each(|it| it.settings.max_prediction = 24);
        network.run(1500);
        let (host, guest) = (&network.peers[0], &network.peers[1]);
        let [(tick, Some((own, hosts)))] = guest.desyncs[..] else {
            panic!("{:?}", guest.desyncs);
        };
        prop_assert!((slip + 1..=slip + 90).contains(&tick));
        let state = |peer: &Peer, tick| peer.toy.confirmed.iter().find(|it| it.0 == tick).unwrap().1.state;
        prop_assert_eq!((own, hosts), (state(guest, tick - 1), state(host, tick - 1)));
        prop_assert_eq!(&host.reports, &[(tick, b"it differs".to_vec())]);
        let last = host.session.confirmed().min(guest.session.confirmed()) - 1;
        prop_assert_eq!(state(guest, last), state(host, last));
        prop_assert!(guest.toy.confirmed.iter().map(|it| it.0).is_sorted_by(|a, b| a + 1 == *b));
        prop_assert!(guest.toy.heard.values().all(|count| *count == 1));
    }
}

#[test]
fn game_keeps_its_speed_within_the_prediction_also_while_a_player_joins() {
    let wires = Wires {
        jitter: 10_000,
        loss: 5,
        ..delayed(50)
    };
    let mut network = party(1, wires, Hand::Stick);
    network.peers[0].toy.ballast = 500_000;
    network
        .peers
        .iter_mut()
        .for_each(|it| it.settings.max_prediction = 12);
    let before = network.peers[0].session.tick();
    network.join(Hand::Stick).settings.max_prediction = 12;
    network.run(1000);
    assert!(network.peers[0].session.tick() - before >= 995);
    assert_eq!(network.peers[1].players(), [1, 2, 3]);
    check_agreement(&network, 1);
}

#[test]
fn guests_whose_clocks_drift_stay_beside_the_host_without_waiting() {
    let mut network = party(2, delayed(30), Hand::Keys);
    (network.peers[1].period, network.peers[2].period) = (TICK * 95 / 100, TICK * 105 / 100);
    network.peers.iter_mut().for_each(|it| it.waits = 0);
    for _ in 0..100 {
        network.run(30);
        let host = network.peers[0].session.tick();
        for peer in &network.peers {
            assert!(peer.session.tick().abs_diff(host) <= 3);
            assert_eq!(peer.waits, 0);
        }
    }
}

#[test]
fn round_trip_is_measured_to_a_tick_or_two() {
    for peer in party(1, delayed(100), Hand::Keys).peers {
        assert!((11.5..14.5).contains(&peer.session.round_trip()));
    }
}

#[test]
fn lockstep_never_rolls_back_and_saves_only_checkpoints() {
    let mut network = Network::new(1, delayed(20), Hand::Stick);
    network.join(Hand::Stick);
    for peer in &mut network.peers {
        (peer.settings.max_prediction, peer.settings.input_delay) = (0, 4);
    }
    network.run(600);
    for peer in &network.peers {
        assert_eq!(peer.session.rollbacks(), 0);
        assert!(peer.session.tick() > 550 && peer.toy.saves <= 22);
    }
    check_agreement(&network, 1);
}

#[test]
fn host_waits_for_enough_players_who_then_all_begin_in_the_first_tick() {
    let mut network = Network::new(1, delayed(40), Hand::Keys);
    network.peers[0].settings.min_players = 3;
    network.join(Hand::Keys);
    network.run(50);
    network.peers[1].session.stop(End::Stopped);
    network.join(Hand::Keys);
    network.run(1000);
    assert!(network.peers[0].session.is_waiting() && network.peers[0].toy.steps == 0);
    network.join(Hand::Keys);
    network.run(100);
    assert_eq!(network.peers[3].toy.confirmed[0].1.joined, [1, 3, 4]);
    check_agreement(&network, 1);
}

#[test]
fn host_and_guest_without_players_follow_the_others() {
    let mut network = Network::new(1, delayed(40), Hand::Keys);
    network.peers[0].settings.is_playing = false;
    network.join(Hand::Stick);
    network.join(Hand::Keys).settings.is_playing = false;
    network.run(300);
    assert!(network.peers.iter().all(|it| it.players() == [2]));
    check_agreement(&network, 1);
}

#[test]
fn player_who_comes_back_has_left_in_between() {
    let mut network = party(1, delayed(40), Hand::Keys);
    network.peers[1].due = u64::MAX;
    network.add(2, Session::guest(HOST, BUILD, 9), Toy::new(5, Hand::Keys));
    network.run(200);
    let ticks = network.peers[0].toy.confirmed.iter().map(|it| &it.1);
    let changes = ticks.map(|it| (it.joined.contains(&2), it.left.contains(&2)));
    let changes = Vec::from_iter(changes.filter(|it| it.0 || it.1));
    assert_eq!(changes, [(true, false), (false, true), (true, false)]);
    assert_eq!(network.peers[2].players(), [1, 2]);
}

#[test]
fn guests_hear_why_their_session_is_over() {
    let mut network = party(MAX_PEERS - 1, Wires::default(), Hand::Wild);
    network.join(Hand::Keys);
    network.add(
        99,
        Session::guest(HOST, "toy 2", 1),
        Toy::new(5, Hand::Keys),
    );
    network.run(10);
    network.peers[1].toy.hand = Hand::Unacceptable;
    network.peers[2].due += 400 * TICK;
    network.run(420);
    assert_eq!(network.peers[0].players().len(), MAX_PEERS - 2);
    network.peers[0].session.stop(End::Stopped);
    network.run(5);
    let end = |index: usize| network.peers[index].end.clone().unwrap();
    let expected = [
        Reason::BadInput,
        Reason::TooSlow,
        Reason::Left,
        Reason::Full,
        Reason::OtherBuild,
    ];
    assert_eq!(
        [1, 2, 3, MAX_PEERS, MAX_PEERS + 1].map(end),
        expected.map(End::SentAway)
    );
    assert_eq!(network.peers[0].session.dropped().other_build, 1);

    let mut network = party(1, Wires::default(), Hand::Keys);
    network.peers[0].due = u64::MAX;
    network.run(310);
    assert_eq!(network.peers[1].end, Some(End::Disconnected));
}

#[test]
fn snapshot_over_the_limit_is_refused() {
    let mut network = Network::new(1, Wires::default(), Hand::Keys);
    network.peers[0].toy.ballast = MAX_SNAPSHOT;
    network.join(Hand::Keys);
    network.run(5);
    assert_eq!(
        network.peers[1].end,
        Some(End::SentAway(Reason::NoSnapshot))
    );
}

#[test]
fn stick_that_never_rests_takes_under_55_bytes_a_tick_at_any_delay() {
    for delay in [0, 60, 120] {
        let mut network = party(1, delayed(delay), Hand::Stick);
        network.peers.iter_mut().for_each(|it| it.sent_bytes = 0);
        network.run(600);
        for peer in &network.peers {
            assert!(peer.sent_bytes < 55 * 600, "{}", peer.sent_bytes / 600);
        }
    }
}
