//! Compares a guest's checksums with the host's, and fetches the host's state when they differ.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::checkpoint::Checkpoint;
use crate::packet::{Chunk, Fault, Message};
use crate::timeline::Timeline;
use crate::transfer::Download;
use crate::{Event, Game, MAX_REPORT, Result, Tick};

/// How many of the host's checksums wait for the guest to get that far.
const MOST_CLAIMS: usize = 16;

/// After how many ticks it gives up on a state that the host has not begun to send.
const PATIENCE: u32 = 180;

/// After how many it gives up on any, since it keeps the inputs of all those ticks.
const LONGEST_DISPUTE: u32 = 3600;

/// In how many ticks a report is sent.
const REPORT_REPEATS: u32 = 8;

pub(crate) struct Audit<S> {
    /// The host's checksums that have yet to be compared.
    claims: BTreeMap<Tick, u64>,
    dispute: Option<Dispute<S>>,
    /// With how many more times to send it.
    report: Option<(Message, u32)>,
}

struct Dispute<S> {
    own: Rc<Checkpoint<S>>,
    download: Option<Download>,
    age: u32,
}

impl<S> Default for Audit<S> {
    fn default() -> Self {
        Self {
            claims: BTreeMap::new(),
            dispute: None,
            report: None,
        }
    }
}

impl<S> Audit<S> {
    pub fn report(&mut self, tick: Tick, bytes: Vec<u8>) {
        assert!(bytes.len() <= MAX_REPORT, "the game keeps to MAX_REPORT");
        self.report = Some((Message::Report { tick, bytes }, REPORT_REPEATS));
    }

    pub(super) fn disputed(&self) -> Option<Tick> {
        self.dispute.as_ref().map(|it| it.own.tick)
    }

    /// From which tick on a repair would need the frames.
    pub(super) fn needs(&self) -> Tick {
        self.disputed().unwrap_or(Tick::MAX)
    }

    pub(super) fn hear(&mut self, tick: Tick, checksum: u64) {
        self.claims.insert(tick, checksum);
        if self.claims.len() > MOST_CLAIMS {
            self.claims.pop_first();
        }
    }

    /// A chunk of any other state is a late copy.
    pub(super) fn take(&mut self, chunk: Chunk) -> std::result::Result<(), Fault> {
        match &mut self.dispute {
            Some(it) if it.own.tick == chunk.tick => Download::take(&mut it.download, chunk),
            _ => Ok(()),
        }
    }

    pub(super) fn compare(&mut self, timeline: &Timeline<S>) {
        while self.dispute.is_none()
            && let Some(claim) = self.claims.first_entry()
            && *claim.key() <= timeline.latest().tick
        {
            let (tick, checksum) = claim.remove_entry();
            let own = timeline.checkpoint(tick);
            let own = own.filter(|it| it.checksum != checksum && tick > timeline.origin.tick);
            self.dispute = own.map(|own| Dispute {
                own: own.clone(),
                download: None,
                age: 0,
            });
        }
    }

    /// Ends a dispute once the host's state has come, or is no longer to be expected.
    pub(super) fn settle(
        &mut self,
        timeline: &mut Timeline<S>,
        game: &mut impl Game<State = S>,
        events: &mut Vec<Event<S>>,
    ) -> Result<()> {
        let Some(dispute) = &mut self.dispute else {
            return Ok(());
        };
        dispute.age += 1;
        let (tick, is_coming) = (dispute.own.tick, dispute.download.is_some());
        let states = match Download::finish(&mut dispute.download) {
            Some(packed) => {
                timeline.repair(game, tick, packed)?;
                Some((dispute.own.state.clone(), timeline.origin.state.clone()))
            }
            None if dispute.age < if is_coming { LONGEST_DISPUTE } else { PATIENCE } => {
                return Ok(());
            }
            None => None,
        };
        // The host no longer has the states of the checksums that have come meanwhile.
        self.claims.clear();
        self.dispute = None;
        events.push(Event::Desynced { tick, states });
        Ok(())
    }

    pub(super) fn messages(&mut self) -> impl Iterator<Item = Message> + use<S> {
        let download = self.dispute.as_ref().and_then(|it| it.download.as_ref());
        let receipt = download.map(|it| Message::Receipt(it.receipt()));
        self.report.take_if(|(_, repeats)| *repeats == 0);
        let report = self.report.as_mut().map(|(report, repeats)| {
            *repeats -= 1;
            report.clone()
        });
        receipt.into_iter().chain(report)
    }
}
