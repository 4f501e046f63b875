//! Keeps a guest's ticks in time with the host's.

/// From so many ticks behind, a guest hurries.
const FAR: f32 = 8.0;

/// How many ticks it then runs in the time of one.
const HURRY: u32 = 4;

/// Nearer to the host, it adds or skips at most one tick in so many.
const GENTLE: u32 = 4;

#[derive(Default)]
pub(crate) struct Pace {
    /// By how many ticks the guest is ahead, smoothed.
    lead: Option<f32>,
    since_change: u32,
}

impl Pace {
    pub fn hear(&mut self, lead: f32) {
        // A jump is a stall of one of the two, and no jitter.
        let old = self.lead.filter(|it| (it - lead).abs() < 2.0 * FAR);
        self.lead = Some(old.map_or(lead, |old| old + (lead - old) * 0.1));
    }

    /// `None` until the host has been heard.
    pub fn is_in_time(&self) -> Option<bool> {
        self.lead.map(|it| it > -FAR / 2.0)
    }

    /// How many ticks to run now.
    pub fn steps(&mut self) -> u32 {
        self.since_change = self.since_change.saturating_add(1);
        let steps = match self.lead.unwrap_or_default() {
            lead if lead < -FAR => HURRY,
            _ if self.since_change < GENTLE => 1,
            ..-1.0 => 2,
            1.0.. => 0,
            _ => 1,
        };
        if steps != 1 {
            self.since_change = 0;
        }
        steps
    }

    /// Hears how many of them could run.
    pub fn took(&mut self, steps: u32) {
        self.lead = self.lead.map(|it| it + steps as f32 - 1.0);
    }
}
