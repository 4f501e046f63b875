//! Bytes that were changed under a hash that fits, so that the decoder itself meets the damage.

use ferrokit_world::{Asset, ComponentRef, Decoder, Error, Hosted, Result, Snapshot};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use twox_hash::XxHash64;

use super::game;
use crate::support::*;

/// Takes any bytes, as a host must.
struct Anything;

impl Decoder for Anything {
    fn asset(&mut self, _: &[u8]) -> Result<Asset> {
        Ok(Asset::NONE)
    }

    fn hosted(&mut self, _: ComponentRef, _: &[u8]) -> Result<Hosted> {
        let (object, types) = (Asset::NONE, [].into());
        Ok(Hosted { object, types })
    }
}

fn played() -> &'static [u8] {
    static BYTES: std::sync::LazyLock<Vec<u8>> = std::sync::LazyLock::new(|| {
        let mut world = game::start(10);
        (0..30).for_each(|frame| drop(game::play(&mut world, 1, frame)));
        world.snapshot().unwrap().to_bytes(&mut Ids).unwrap()
    });
    &BYTES
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn mutated_bytes_are_read_or_refused(
        changes in prop::collection::vec((any::<Index>(), 0..12_usize, prop::collection::vec(prop_oneof![Just(0xFF), 0..4_u8, any::<u8>()], 0..12)), 1..4),
    ) {
        let header = played().iter().position(|it| *it == 0).unwrap() + 1;
        let mut body = played()[header + 8..].to_vec();
        for (at, cut, new) in changes {
            let at = at.index(body.len());
            let cut = if cut < 8 { new.len() } else { cut };
            body.splice(at..body.len().min(at + cut), new);
        }
        let bytes = [&played()[..header], &XxHash64::oneshot(0, &body).to_le_bytes(), &body].concat();
        match Snapshot::from_bytes(&bytes, &mut Anything) {
            Ok(snapshot) => prop_assert!(snapshot.to_bytes(&mut Ids).is_ok()),
            Err(error) => prop_assert!(matches!(error, Error::BadSnapshot(_))),
        }
    }
}
