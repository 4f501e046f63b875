//! Lists of entities in spawn order.
//!
//! The order of hecs's rows depends on what was despawned when. Whatever a player can see or a
//! replay must repeat goes by these lists instead.

/// An entity in a [`Roster`].
#[derive(Debug, Clone, Copy)]
pub(crate) struct Member {
    /// How many entities its world had spawned before it.
    pub sequence: u64,
    pub row: hecs::Entity,
    pub slot: u32,
}

const GONE: u32 = u32::MAX;

/// Appending is constant time. A removal leaves a gap, and the gaps are closed in bulk.
#[derive(Debug, Default)]
pub(crate) struct Roster {
    members: Vec<Member>,
    gaps: usize,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.members.len() - self.gaps
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = Member> + '_ {
        self.members
            .iter()
            .copied()
            .filter(|member| member.slot != GONE)
    }

    pub fn reserve(&mut self, additional: usize) {
        self.members.reserve(additional);
    }

    /// Adds a member, unless it is one.
    #[inline]
    pub fn insert(&mut self, member: Member) {
        if self
            .members
            .last()
            .is_none_or(|last| last.sequence < member.sequence)
        {
            return self.members.push(member);
        }
        match self.search(member.sequence) {
            Ok(at) => {
                self.gaps -= usize::from(self.members[at].slot == GONE);
                self.members[at] = member;
            }
            Err(at) => self.members.insert(at, member),
        }
    }

    /// Removes a member, if it is one.
    pub fn remove(&mut self, sequence: u64) {
        if let Ok(at) = self.search(sequence)
            && std::mem::replace(&mut self.members[at].slot, GONE) != GONE
        {
            self.gaps += 1;
            if self.gaps * 4 > self.members.len() {
                self.members.retain(|member| member.slot != GONE);
                self.gaps = 0;
            }
        }
    }

    fn search(&self, sequence: u64) -> Result<usize, usize> {
        self.members
            .binary_search_by_key(&sequence, |member| member.sequence)
    }
}
