//! Writes a player's inputs as the changes from each to the next.
//!
//! The first byte of a change tells its kind:
//!
//! | byte | then | meaning |
//! | --- | --- | --- |
//! | 1 to 127 | an offset, and so many bytes | They replace those at the offset. |
//! | 128 to 254 | | The input stays for 1 to 127 ticks. |
//! | 255 | a length, and so many bytes | They are the new input. |

use crate::Input;

const KEEP: u8 = 128;
const LONGEST_KEEP: u8 = 254;
const REPLACE: u8 = 255;

/// The bytes are no changes, or do not fit the input before them.
#[derive(Debug, PartialEq)]
pub(crate) struct Malformed;

#[derive(Default, Clone)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    /// Whether the last byte is a change that keeps the input.
    is_keeping: bool,
}

impl Writer {
    pub fn push(&mut self, before: &[u8], input: &[u8]) {
        let was_keeping = std::mem::replace(&mut self.is_keeping, before == input);
        if self.is_keeping {
            match self.bytes.last_mut() {
                Some(last) if was_keeping && *last < LONGEST_KEEP => *last += 1,
                _ => self.bytes.push(KEEP),
            }
            return;
        }
        let length = u8::try_from(input.len()).expect("an input is at most MAX_INPUT bytes");
        let differs = || before.iter().zip(input).map(|(old, new)| old != new);
        match (differs().position(|it| it), differs().rposition(|it| it)) {
            (Some(first), Some(last)) if before.len() == input.len() && last - first < 127 => {
                self.bytes.extend([(last - first + 1) as u8, first as u8]);
                self.bytes.extend(&input[first..=last]);
            }
            _ => {
                self.bytes.extend([REPLACE, length]);
                self.bytes.extend(input);
            }
        }
    }
}

/// What one tick does to the input.
pub(crate) enum Change<'a> {
    Keep,
    Patch(usize, &'a [u8]),
    Replace(&'a [u8]),
}

impl Change<'_> {
    pub fn apply(&self, before: &Input) -> Result<Input, Malformed> {
        match *self {
            Self::Keep => Ok(before.clone()),
            Self::Replace(bytes) => Ok(bytes.into()),
            Self::Patch(offset, bytes) => {
                let mut input = before.to_vec();
                let place = input.get_mut(offset..offset + bytes.len());
                place.ok_or(Malformed)?.copy_from_slice(bytes);
                Ok(input.into())
            }
        }
    }
}

/// A place in written changes.
#[derive(Default)]
pub(crate) struct Reader {
    offset: usize,
    keeps_left: u8,
}

impl Reader {
    /// The change of the next tick, or `None` at the end.
    pub fn next<'a>(&mut self, bytes: &'a [u8]) -> Result<Option<Change<'a>>, Malformed> {
        if self.keeps_left > 0 {
            self.keeps_left -= 1;
            return Ok(Some(Change::Keep));
        }
        let take = |rest: &'a [u8], length: u8| rest.get(..length.into()).ok_or(Malformed);
        let (change, length) = match bytes[self.offset..] {
            [] => return Ok(None),
            [REPLACE, length, ref rest @ ..] => {
                let change = Change::Replace(take(rest, length)?);
                (change, 2 + usize::from(length))
            }
            [kind @ KEEP..=LONGEST_KEEP, ..] => {
                self.keeps_left = kind - KEEP;
                (Change::Keep, 1)
            }
            [length @ 1..KEEP, offset, ref rest @ ..] => {
                let change = Change::Patch(offset.into(), take(rest, length)?);
                (change, 2 + usize::from(length))
            }
            _ => return Err(Malformed),
        };
        self.offset += length;
        Ok(Some(change))
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn input() -> impl Strategy<Value = Vec<u8>> {
        prop_oneof![
            vec(0..2u8, 0..4),
            vec(0..2u8, 255),
            vec(any::<u8>(), 0..256)
        ]
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn inputs_come_back_as_they_were_written(runs in vec((input(), 1..300usize), 0..8)) {
            let held = runs.iter().flat_map(|(it, count)| std::iter::repeat_n(it.clone(), *count));
            let (inputs, mut writer, mut before) = (Vec::from_iter(held), Writer::default(), &[][..]);
            for input in &inputs {
                writer.push(std::mem::replace(&mut before, input), input);
            }
            let (mut reader, mut last, mut read) = (Reader::default(), Input::default(), Vec::new());
            while let Some(change) = reader.next(&writer.bytes).unwrap() {
                last = change.apply(&last).unwrap();
                read.push(last.to_vec());
            }
            prop_assert_eq!(read, inputs);
        }
    }
}
