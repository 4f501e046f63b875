//! A set of small numbers that lists them in order.

/// Inserting and removing take constant time. A second level of bits marks the words that are not
/// empty, so a few members among a million are listed without a look at the rest.
#[derive(Default)]
pub(crate) struct BitSet {
    words: Vec<u64>,
    summary: Vec<u64>,
    len: usize,
}

#[inline]
fn split(number: usize) -> (usize, u64) {
    (number / 64, 1 << (number % 64))
}

impl BitSet {
    pub const EMPTY: Self = Self {
        words: Vec::new(),
        summary: Vec::new(),
        len: 0,
    };

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn contains(&self, number: u32) -> bool {
        let (word, bit) = split(number as usize);
        self.words.get(word).is_some_and(|it| it & bit != 0)
    }

    /// Makes a number a member or not, and tells whether that is a change.
    #[inline]
    pub fn set(&mut self, number: u32, is_member: bool) -> bool {
        if self.contains(number) == is_member {
            return false;
        }
        let (word, bit) = split(number as usize);
        let (group, mark) = split(word);
        if word >= self.words.len() {
            self.words.resize(word + 1, 0);
            self.summary.resize(group + 1, 0);
        }
        self.words[word] ^= bit;
        match self.words[word] {
            0 => self.summary[group] &= !mark,
            _ => self.summary[group] |= mark,
        }
        self.len = if is_member {
            self.len + 1
        } else {
            self.len - 1
        };
        true
    }

    pub fn clear(&mut self) {
        self.words.clear();
        self.summary.clear();
        self.len = 0;
    }

    /// Empties it at the cost of its members, and gives those.
    pub fn take_members(&mut self) -> Vec<u32> {
        let members = Vec::from_iter(self.iter());
        for member in &members {
            self.set(*member, false);
        }
        members
    }

    /// The members, ascending.
    #[inline]
    pub fn iter(&self) -> Members<'_> {
        Members {
            set: self,
            left: self.len,
            groups_read: 0,
            marks: 0,
            word: 0,
            bits: 0,
        }
    }

    /// The members of two sets that share none, ascending.
    pub fn union<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> + 'a {
        let (mut these, mut those) = (self.iter().peekable(), other.iter().peekable());
        std::iter::from_fn(move || match those.peek() {
            Some(&that) => these.next_if(|it| *it < that).or_else(|| those.next()),
            None => these.next(),
        })
    }
}

impl FromIterator<u32> for BitSet {
    fn from_iter<I: IntoIterator<Item = u32>>(numbers: I) -> Self {
        let mut set = Self::default();
        for number in numbers {
            set.set(number, true);
        }
        set
    }
}

pub(crate) struct Members<'a> {
    set: &'a BitSet,
    left: usize,
    groups_read: usize,
    /// The words of the last group read that are yet to come.
    marks: u64,
    word: usize,
    /// The members in `word` that are yet to come.
    bits: u64,
}

#[inline]
fn pop_lowest(bits: &mut u64) -> usize {
    let lowest = bits.trailing_zeros() as usize;
    *bits &= *bits - 1;
    lowest
}

impl Iterator for Members<'_> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        if self.bits == 0 {
            while self.marks == 0 {
                self.marks = self.set.summary[self.groups_read];
                self.groups_read += 1;
            }
            self.word = (self.groups_read - 1) * 64 + pop_lowest(&mut self.marks);
            self.bits = self.set.words[self.word];
        }
        Some((self.word * 64 + pop_lowest(&mut self.bits)) as u32)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::with_cases(64) })]

        #[test]
        fn holds_what_a_tree_holds(
            changes in prop::collection::vec((prop_oneof![0..130_u32, 0..20_000_u32], any::<bool>()), 0..400),
        ) {
            let (mut set, mut model) = (BitSet::default(), BTreeSet::new());
            for (number, is_member) in changes {
                let changed = if is_member { model.insert(number) } else { model.remove(&number) };
                prop_assert_eq!(set.set(number, is_member), changed);
            }
            prop_assert_eq!(set.len(), model.len());
            prop_assert!(set.iter().eq(model));
        }
    }
}
