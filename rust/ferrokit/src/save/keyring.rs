//! The encryptions that the game has lately used, by which a save tells a change of password from
//! a wrong one. [`ferrokit_save::slot::Keys`] says what follows from that.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::path::PathBuf;
use std::rc::Rc;

use ferrokit_save::slot::{Folder, Keys, RecentFiles};
use godot::prelude::*;

use super::encryption::{self, CipherKind, SharedCipher};
use crate::runtime::exit::{ExitStage, at_exit};

const MAX_USES: usize = 64;
const MAX_FILES_OF_A_SCRIPT: usize = 4096;

/// A cipher that was used in a folder.
#[derive(Clone)]
struct Use {
    folder: PathBuf,
    /// A cipher that opened a file counts for every subsystem. One that has only written counts
    /// for the subsystem that wrote, since another may belong to another player.
    writer: Option<InstanceId>,
    cipher: CipherKind,
    /// What a script's cipher opened or wrote. The game can change its key in place.
    files: Rc<RecentFiles<MAX_FILES_OF_A_SCRIPT>>,
}

thread_local! {
    /// The latest first.
    static USES: RefCell<VecDeque<Use>> = RefCell::default();
    static MAY_HOLD_SCRIPTS: Cell<bool> = const { Cell::new(false) };
}

/// Lets the keyring hold the ciphers of scripts, for as long as scripts work.
pub(super) fn open() {
    MAY_HOLD_SCRIPTS.set(true);
    at_exit(ExitStage::BeforeTreeExits, || {
        MAY_HOLD_SCRIPTS.set(false);
        let mut uses = USES.take();
        uses.retain(|it| it.cipher.shared().is_some());
        USES.set(uses);
    });
}

/// Records that `cipher` has opened `file`, or that the subsystem `writer` writes with it.
pub(super) fn remember(
    folder: &Folder,
    writer: Option<InstanceId>,
    cipher: &CipherKind,
    file: Option<&[u8]>,
) {
    let is_script = cipher.shared().is_none();
    if is_script && !MAY_HOLD_SCRIPTS.get() {
        return;
    }
    // Dropping a cipher can run its script, so that happens outside the borrow.
    let _forgotten = USES.with_borrow_mut(|uses| {
        let is_it = |it: &Use| it.counts_for(folder, writer) && it.cipher.is(cipher);
        let known = uses.iter().position(is_it).and_then(|at| uses.remove(at));
        let latest = known.unwrap_or_else(|| Use {
            folder: folder.path().to_owned(),
            writer,
            cipher: cipher.clone(),
            files: Rc::default(),
        });
        if let Some(file) = file.filter(|_| is_script) {
            latest.files.insert(file);
        }
        uses.push_front(latest);
        uses.split_off(uses.len().min(MAX_USES))
    });
}

impl Use {
    fn counts_for(&self, folder: &Folder, subsystem: Option<InstanceId>) -> bool {
        self.folder == folder.path() && (self.writer.is_none() || self.writer == subsystem)
    }
}

/// The keys of one save.
pub(super) struct Keyring {
    current: CipherKind,
    uses: Vec<Use>,
}

/// A [`Keyring`] that any thread can use.
pub(super) struct SharedKeyring {
    pub current: Option<SharedCipher>,
    former: Vec<Option<SharedCipher>>,
}

impl Keyring {
    pub fn of(folder: &Folder, subsystem: InstanceId, current: &CipherKind) -> Self {
        let counts = |it: &&Use| it.counts_for(folder, Some(subsystem));
        Self {
            current: current.clone(),
            uses: USES.with_borrow(|uses| uses.iter().filter(counts).cloned().collect()),
        }
    }

    /// `None` if one of the ciphers is a script's.
    pub fn shared(&self) -> Option<SharedKeyring> {
        let former = self.former().map(|cipher| cipher.shared().cloned());
        Some(SharedKeyring {
            current: self.current.shared()?.clone(),
            former: former.collect::<Option<_>>()?,
        })
    }

    pub fn with_keys<T>(&self, work: impl FnOnce(Keys<'_>) -> T) -> T {
        let former: Vec<_> = self.former().map(CipherKind::as_cipher).collect();
        work(Keys {
            current: self.current.as_cipher(),
            former: &former,
            had_open: &|file| self.uses.iter().any(|it| it.files.contains(file)),
        })
    }

    fn former(&self) -> impl Iterator<Item = &CipherKind> {
        let all = self.uses.iter().map(|it| &it.cipher);
        all.filter(|cipher| !cipher.is(&self.current))
    }
}

impl SharedKeyring {
    pub fn with_keys<T>(&self, work: impl FnOnce(Keys<'_>) -> T) -> T {
        let former: Vec<_> = self.former.iter().map(encryption::borrow).collect();
        work(Keys {
            former: &former,
            ..Keys::only(encryption::borrow(&self.current))
        })
    }
}
