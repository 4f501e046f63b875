//! Keeps a store and its file alike: when it is read, and when it is written.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;
use std::time::{Duration, Instant};

use ferrokit_save::{Error, ErrorKind, Result, Value};
use godot::prelude::*;

use super::{KitSaveStore, registry};
use crate::runtime::as_dictionary;
use crate::runtime::frame::poll_each_frame;
use crate::save::operation::{Contents, Fetched, Setup};
use crate::save::result::Action;
use crate::save::worker::Work;
use crate::save::{KitSaveResult, KitSaveSubsystem, KitSaveTask, pause, postponed};

/// After a write, the next one waits for this many frames, or for this long if that comes first. So
/// a slider that is dragged does not keep the disk busy.
const REST: (u32, Duration) = (30, Duration::from_millis(500));

/// The rest doubles with each failure in a row, so many times at most.
const MAX_DOUBLINGS: u32 = 6;

#[derive(Default)]
pub(super) struct Upkeep {
    file: File,
    is_changed: bool,
    edits: Edits,
    /// Whether the game may hold one of the store's containers or objects.
    pub is_lent: bool,
    /// The values as the file has them, by which a change to what was lent is noticed.
    written: Option<Value>,
    /// Counts the writes that were asked for. Each but the last is needless.
    writes: Arc<AtomicU64>,
    /// Tasks that have not finished.
    running: u32,
    failures: u32,
    /// The frames since the last write began, and its time.
    rest: Option<(u32, Instant)>,
    is_polled: bool,
}

/// What a store knows of its file.
#[derive(Default)]
enum File {
    /// It is yet to be read, or something else has replaced it since.
    #[default]
    Unseen,
    /// The store has its values, or there is none.
    Loaded,
    /// It did not load, and is kept aside when the store writes.
    Refused,
    /// It was out of reach, as in a cloud that is offline. It is not written before it has been read.
    Unread,
}

/// What the game has done since the last write, which is done again to a file that is read anew.
#[derive(Default)]
struct Edits {
    is_cleared: bool,
    keys: VarDictionary,
}

impl Upkeep {
    pub fn is_read(&self) -> bool {
        !matches!(self.file, File::Unread)
    }

    /// Whether it will write by itself, with no reason to think that this fails.
    pub fn is_due(&self) -> bool {
        self.is_changed && self.failures == 0
    }

    pub fn note_replaced(&mut self) {
        self.file = File::Unseen;
    }

    /// Counts a frame, and tells whether the next write may begin.
    fn has_rested(&mut self) -> bool {
        let Some((frames, start)) = &mut self.rest else {
            return true;
        };
        let factor = 1 << self.failures.min(MAX_DOUBLINGS);
        *frames = frames.saturating_add(1);
        *frames >= REST.0 * factor || start.elapsed() >= REST.1 * factor
    }
}

impl KitSaveStore {
    /// Reads the file if something else has replaced it.
    pub(super) fn follow_file(this: &mut Gd<Self>) {
        if matches!(this.bind().upkeep.file, File::Unseen) {
            _ = Self::read(this);
        }
    }

    /// Gives a file that did not load another try, since the game may have set a password by now.
    pub(super) fn read_unless_loaded(this: &mut Gd<Self>) {
        if !matches!(this.bind().upkeep.file, File::Loaded) {
            _ = Self::read(this);
        }
    }

    /// Fails if the file was out of reach.
    fn read(this: &mut Gd<Self>) -> Result<()> {
        // A migration may use the store, which must then neither read again nor write what it has.
        this.bind_mut().upkeep.file = File::Unread;
        let loaded = Self::fetch(this).and_then(|(setup, work)| Self::load(&setup, work.run()));
        Self::take_loaded(this, loaded)
    }

    fn fetch(this: &Gd<Self>) -> Result<(Setup, Work<Fetched>)> {
        let (setup, slot) = Self::setup(this)?;
        setup.fetch(&slot).map(|work| (setup, work))
    }

    fn load(setup: &Setup, fetched: Result<Fetched>) -> Result<(Variant, Option<Error>)> {
        let check = |data: &Variant| match as_dictionary(data) {
            Some(_) => Ok(()),
            None => Err(Error::invalid_data(
                "its data is no Dictionary, as that of a store is",
            )),
        };
        setup.finish_load(fetched?, check, |work| _ = work.start())
    }

    fn take_loaded(this: &mut Gd<Self>, loaded: Result<(Variant, Option<Error>)>) -> Result<()> {
        let slot = this.bind().slot.clone();
        let data = loaded
            .as_ref()
            .map(|(data, _)| as_dictionary(data))
            .map_err(Error::clone);
        let result = KitSaveResult::new(
            Action::Load,
            &slot,
            loaded.map(|(_, fault)| (Variant::nil(), fault)),
        );
        this.bind_mut().load_result = Some(result);
        let file = match data.as_ref().map_err(Error::kind) {
            Ok(_) | Err(ErrorKind::NotFound) => File::Loaded,
            Err(ErrorKind::Io(_) | ErrorKind::InvalidParameter) => return data.map(drop),
            Err(_) => File::Refused,
        };
        let mut store = this.bind_mut();
        store.upkeep.file = file;
        let edits = &store.upkeep.edits;
        let mut values = VarDictionary::new();
        for (key, value) in data
            .iter()
            .flatten()
            .filter(|_| !edits.is_cleared)
            .flat_map(|it| it.iter_shared())
        {
            values.set(&key, &value);
        }
        for key in edits.keys.keys_array().iter_shared() {
            match store.values.get(&key) {
                Some(value) => values.set(&key, &value),
                None => _ = values.remove(&key),
            }
        }
        let has_edits = !edits.keys.is_empty();
        store.upkeep.is_lent &= has_edits;
        store.upkeep.written = None;
        // Freeing an object runs its script.
        let _dropped_after_the_bind = std::mem::replace(&mut store.values, values);
        drop(store);
        Ok(())
    }

    pub(super) fn note_lent(this: &mut Gd<Self>) {
        if !std::mem::replace(&mut this.bind_mut().upkeep.is_lent, true) {
            let values = Self::copy_values(this);
            this.bind_mut().upkeep.written = values;
        }
    }

    fn copy_values(this: &Gd<Self>) -> Option<Value> {
        let (values, (setup, _)) = (this.bind().values.to_variant(), Self::setup(this).ok()?);
        postponed::to_value(&values, &setup.classes)
            .ok()
            .map(|(value, _)| value)
    }

    /// Takes the key that has changed, or `None` if all are gone.
    pub(super) fn note_change(this: &mut Gd<Self>, key: Option<&GString>) {
        match key {
            Some(key) => this.bind_mut().upkeep.edits.keys.set(key, true),
            None => this.bind_mut().upkeep.edits.is_cleared = true,
        }
        Self::write_soon(this);
        // There may be no further frame.
        if registry::is_closed() || pause::is_pausing() {
            Self::start_last_write(this);
        }
    }

    fn write_soon(this: &mut Gd<Self>) {
        this.bind_mut().upkeep.is_changed = true;
        if std::mem::replace(&mut this.bind_mut().upkeep.is_polled, true) {
            return;
        }
        let mut this = this.clone();
        poll_each_frame(move || {
            let mut store = this.bind_mut();
            let upkeep = &mut store.upkeep;
            if !upkeep.has_rested() || upkeep.running > 0 {
                return Poll::Pending;
            }
            (upkeep.is_polled, upkeep.rest) = (upkeep.is_changed, None);
            if !upkeep.is_changed {
                return Poll::Ready(());
            }
            drop(store);
            Self::start_write(&mut this);
            Poll::Pending
        });
    }

    /// Begins the write that is due, if any is. A file that is unread is read first.
    pub(super) fn start_write(this: &mut Gd<Self>) {
        if !this.bind().upkeep.is_changed {
            return;
        }
        let (slot, mut store) = (this.bind().slot.clone(), this.clone());
        this.bind_mut().upkeep.rest = Some((0, Instant::now()));
        if this.bind().upkeep.is_read() {
            let work = Self::prepare_write(this);
            this.bind_mut().upkeep.running += 1;
            let finish = move |outcome| Self::end_task(&mut store, outcome);
            // A failure that the game has heard of gives no second warning at the exit.
            let is_reported = this.bind().upkeep.failures > 0;
            match is_reported {
                true => KitSaveTask::start(work, finish),
                false => KitSaveTask::start_save(work, slot, finish),
            };
        } else if this.bind().upkeep.running == 0 {
            this.bind_mut().upkeep.running += 1;
            let (setup, work) = match Self::fetch(this) {
                Ok((setup, work)) => (Some(setup), Ok(work)),
                Err(error) => (None, Err(error)),
            };
            KitSaveTask::start(work, move |fetched| {
                let outcome = match setup {
                    // A flush has read it meanwhile.
                    _ if store.bind().upkeep.is_read() => Ok(()),
                    Some(setup) => Self::take_loaded(&mut store, Self::load(&setup, fetched)),
                    None => fetched.map(drop),
                };
                store.bind_mut().upkeep.rest.take_if(|_| outcome.is_ok());
                Self::end_task(&mut store, outcome)
            });
        }
    }

    /// Like [`start_write`](Self::start_write), where no later frame can be counted on.
    pub(super) fn start_last_write(this: &mut Gd<Self>) {
        if !Self::has_news(this) {
            return;
        }
        this.bind_mut().upkeep.is_changed = true;
        if this.bind().upkeep.is_read() {
            return Self::start_write(this);
        }
        let (slot, is_reported) = (this.bind().slot.clone(), this.bind().upkeep.failures > 0);
        let outcome = Self::write_now(this);
        if !is_reported {
            // Nobody looks at it, so a failure gives a warning.
            drop(KitSaveResult::without_data(Action::Save, &slot, outcome));
        }
    }

    fn end_task(this: &mut Gd<Self>, outcome: Result<()>) -> Gd<KitSaveResult> {
        let (slot, is_repeated) = (this.bind().slot.clone(), this.bind().upkeep.failures > 0);
        this.bind_mut().upkeep.running -= 1;
        Self::note_outcome(this, &outcome);
        let is_news = outcome.is_err() && !is_repeated;
        let result = KitSaveResult::without_data(
            Action::Save,
            &slot,
            if is_news { outcome } else { Ok(()) },
        );
        if is_news {
            this.signals().write_failed().emit(&result);
        }
        result
    }

    fn note_outcome(this: &mut Gd<Self>, outcome: &Result<()>) {
        let failures = this.bind().upkeep.failures;
        this.bind_mut().upkeep.failures = if outcome.is_ok() {
            0
        } else {
            failures.saturating_add(1)
        };
        if outcome.is_err() && !matches!(this.bind().upkeep.file, File::Unseen) {
            Self::write_soon(this);
        }
    }

    pub(super) fn write_now(this: &mut Gd<Self>) -> Result<()> {
        let is_unconfirmed = this.bind().upkeep.running > 0;
        if !is_unconfirmed && !Self::has_news(this) {
            return Ok(());
        }
        let is_read = this.bind().upkeep.is_read();
        let read = if is_read { Ok(()) } else { Self::read(this) };
        let outcome = read.and_then(|()| Self::prepare_write(this)?.run());
        Self::note_outcome(this, &outcome);
        outcome
    }

    /// Whether the store differs from its file, be it through something that it has lent.
    fn has_news(this: &Gd<Self>) -> bool {
        let (is_changed, is_lent) = {
            let upkeep = &this.bind().upkeep;
            (
                upkeep.is_changed,
                upkeep.is_lent && matches!(upkeep.file, File::Loaded | File::Refused),
            )
        };
        let differs = |it| Some(it) != this.bind().upkeep.written;
        is_changed || (is_lent && Self::copy_values(this).is_none_or(differs))
    }

    fn prepare_write(this: &mut Gd<Self>) -> Result<Work<()>> {
        this.bind_mut().upkeep.is_changed = false;
        let (setup, slot) = Self::setup(this)?;
        // Another subsystem may have a store of this slot too, whose changes must not be undone.
        setup.slot(&slot)?;
        if matches!(this.bind().upkeep.file, File::Unseen) {
            Self::read(this)?;
        }
        let values = this.bind().values.to_variant();
        let work = setup.save(&slot, &Contents::of(values, Variant::nil(), None))?;
        let is_lent = this.bind().upkeep.is_lent;
        let written = is_lent.then(|| Self::copy_values(this)).flatten();
        let upkeep = &mut this.bind_mut().upkeep;
        (upkeep.file, upkeep.written, upkeep.edits) = (File::Loaded, written, Edits::default());
        let (writes, own) = (
            upkeep.writes.clone(),
            upkeep.writes.fetch_add(1, Ordering::Relaxed) + 1,
        );
        // Only at the exit can writes pile up, and there nothing waits to hear of a single one.
        let may_skip = registry::is_closed();
        Ok(work.unless(move || may_skip && writes.load(Ordering::Relaxed) > own))
    }

    fn setup(this: &Gd<Self>) -> Result<(Setup, GString)> {
        let (subsystem, folder, slot) = {
            let this = this.bind();
            (
                this.subsystem.clone(),
                this.place.folder().clone(),
                this.slot.clone(),
            )
        };
        Ok((
            Setup {
                folder,
                ..KitSaveSubsystem::setup(&subsystem)?
            },
            slot,
        ))
    }
}
