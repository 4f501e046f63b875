//! Saving and loading, split into what needs the main thread and what does not.

use std::time::{SystemTime, UNIX_EPOCH};

use ferrokit_save::disk::Disk;
use ferrokit_save::slot::{
    Encoding, Expected, Folder, Format, Header, Key, Keying, Need, Payload, Preview, Reason,
    Rekeying, Save, SaveFile, Serializer, Slot, Source,
};
use ferrokit_save::text::Syntax;
use ferrokit_save::{Error, ErrorKind, Result};
use godot::classes::Image;
use godot::prelude::*;

use super::convert::{self, Built, Classes, Manner};
use super::encryption::{self, CipherKind};
use super::import::Importers;
use super::info::Glance;
use super::keyring::{self, Keyring};
use super::migration::Migrations;
use super::postponed::{self, Captures};
use super::serializer::{self, SerializerKind};
use super::store;
use super::thumbnail::Picture;
use super::worker::{self, Work};

/// A copy of a subsystem's settings at one call. Scripts that run during the call, or before a
/// task ends, can therefore use and change the subsystem freely.
pub(super) struct Setup {
    pub subsystem: InstanceId,
    pub folder: Folder,
    pub serializer: SerializerKind,
    pub cipher: CipherKind,
    pub compressed: bool,
    pub backups: usize,
    pub version: i64,
    pub thumbnail_size: i32,
    pub classes: Classes,
    pub migrations: Migrations,
    pub importers: Importers,
    /// Whether a load gives its data to C#.
    pub is_for_csharp: bool,
}

/// Gives the bytes of a file with this key.
pub(super) type Encoder = Box<dyn FnOnce(Key<'_>) -> Result<Vec<u8>> + Send>;

/// What a call asks to save.
pub(super) struct Contents {
    data: Variant,
    summary: Variant,
    thumbnail: Option<Gd<Image>>,
}

impl Contents {
    pub fn of(data: Variant, summary: Variant, thumbnail: Option<Gd<Image>>) -> Self {
        Self {
            data,
            summary,
            thumbnail,
        }
    }
}

/// A file, taken as far as it can be without the main thread.
pub(super) struct Fetched {
    slot: Slot,
    /// To keep aside if the load fails, by when a later save may have replaced the file.
    bytes: Vec<u8>,
    /// Whether an earlier load of it failed for its encryption.
    was_locked: bool,
    version: i64,
    recovered_from: Option<Error>,
    stage: Stage,
}

enum Stage {
    Encrypted(SaveFile),
    Opened(Result<(Payload, Source)>),
}

impl Setup {
    /// Copies the data, and runs a script's serializer and cipher.
    pub fn save(&self, slot: &GString, contents: &Contents) -> Result<Work<()>> {
        let slot = self.slot(slot)?;
        let (encode, held) = self.encoder(contents)?;
        let (expected, backups) = (self.expected(), self.backups);
        let keyring = Keyring::of(&self.folder, self.subsystem, &self.cipher);
        let remember =
            |file| keyring::remember(&self.folder, Some(self.subsystem), &self.cipher, file);
        if let Some(keyring) = keyring.shared() {
            remember(None);
            store::note_replaced(&slot);
            let write = move |slot: &Slot, disk: &dyn Disk| {
                let bytes = encode(encryption::borrow(&keyring.current))?;
                keyring.with_keys(|keys| {
                    slot.write(disk, &bytes, expected, backups, Keying::Keys(keys))
                })
            };
            return Ok(Work::on(slot, write).holding(held));
        }
        let bytes = encode(self.cipher.as_cipher())?;
        let keying = self.plan_rekeying(&slot, &keyring)?;
        remember(Some(&bytes));
        store::note_replaced(&slot);
        Ok(Work::on(slot, move |slot, disk| {
            slot.write(disk, &bytes, expected, backups, Keying::Planned(keying))
        }))
    }

    /// Tries the keys on the main thread, for the ciphers of scripts.
    pub fn plan_rekeying(&self, slot: &Slot, keyring: &Keyring) -> Result<Rekeying> {
        let plan = |disk: &dyn Disk| {
            keyring.with_keys(|keys| slot.plan_rekeying(disk, self.expected(), keys))
        };
        let disk = slot.folder().disk()?;
        // If the file on disk has the current key, so have the saves that are pending, and the
        // call need not wait for them.
        if slot.exists(&*disk)
            && let Ok(rekeying) = plan(&*disk)
            && rekeying.is_empty()
        {
            return Ok(rekeying);
        }
        worker::finish_slot(slot);
        plan(&*slot.folder().disk()?)
    }

    /// Copies the contents. Gives what makes the file's bytes of them on any thread, and what the
    /// main thread must keep until then.
    pub fn encoder(&self, contents: &Contents) -> Result<(Encoder, Vec<Variant>)> {
        let (mut payload, captures) = match &self.serializer {
            SerializerKind::Script(plugin) => {
                let data = postponed::expand(&contents.data)?;
                (
                    serializer::serialize_in_script(plugin, &data)?,
                    Captures::default(),
                )
            }
            _ => postponed::to_value(&contents.data, &self.classes)
                .map(|(it, captures)| (Payload::Value(it), captures))?,
        };
        let summary = convert::to_value(&contents.summary, &self.classes)
            .map_err(|error| Error::new(error.kind(), format_args!("in the summary, {error}")))?;
        let picture = contents.thumbnail.as_ref().map(Picture::copy_of);
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        let header = Header {
            version: self.version,
            time: now.as_millis() as f64 / 1000.0,
        };
        let (encoding, compressed) = (self.serializer.encoding(), self.compressed);
        let (rust, side, (drafts, held)) = (
            self.serializer.rust(),
            self.thumbnail_size,
            captures.split(),
        );
        let encode = move |cipher: Key<'_>| {
            if let Payload::Value(data) = &mut payload {
                drafts.finish(data)?;
                if let Some(serializer) = rust {
                    payload = Payload::Custom {
                        bytes: serializer.serialize(data)?,
                        is_blank: false,
                    };
                }
            }
            let thumbnail = picture.map(|it| it.encode(side)).unwrap_or_default();
            let save = Save {
                header,
                preview: Preview { summary, thumbnail },
                payload,
            };
            save.encode(Format {
                encoding,
                compressed,
                cipher,
            })
        };
        Ok((Box::new(encode), held))
    }

    pub fn fetch(&self, slot: &GString) -> Result<Work<Fetched>> {
        let (expected, rust) = (self.expected(), self.serializer.rust());
        let shared = self.cipher.shared().cloned();
        Ok(Work::on(self.slot(slot)?, move |slot, disk| {
            let found = slot.read(disk, expected, Need::Data)?;
            let bytes = found.file.bytes().to_vec();
            Ok(Fetched {
                slot: slot.clone(),
                was_locked: slot.is_locked(disk, &bytes).unwrap_or(false),
                bytes,
                version: found.file.header().version,
                recovered_from: found.recovered_from,
                stage: match shared {
                    Some(cipher) => {
                        let cipher = encryption::borrow(&cipher);
                        Stage::Opened(open(found.file, cipher, rust.as_deref()))
                    }
                    None => Stage::Encrypted(found.file),
                },
            })
        }))
    }

    /// Builds and migrates the data. Gives also what was wrong with the save, if it is a backup's.
    ///
    /// `check` may refuse the data. `carry_out` is given any work that the outcome calls for, such as
    /// keeping the file aside.
    pub fn finish_load(
        &self,
        fetched: Fetched,
        check: impl FnOnce(&Variant) -> Result<()>,
        carry_out: impl FnOnce(Work<()>),
    ) -> Result<(Variant, Option<Error>)> {
        let opened = match fetched.stage {
            Stage::Opened(opened) => opened,
            Stage::Encrypted(file) => self.open(file, self.cipher.as_cipher()),
        };
        let data = opened.and_then(|opened| self.build(opened, fetched.version));
        let data = data.and_then(|data| check(&data).map(|()| data));
        let failure = data.as_ref().err().map(|error| match error.kind() {
            ErrorKind::Unauthorized => Reason::Locked,
            _ => Reason::Unloaded,
        });
        let (bytes, has_key) = (fetched.bytes, failure != Some(Reason::Locked));
        if has_key {
            keyring::remember(&self.folder, None, &self.cipher, Some(&bytes));
        }
        let unlocks = has_key && fetched.was_locked;
        if failure.is_some() || unlocks {
            carry_out(Work::on(fetched.slot, move |slot, disk| {
                if let Some(reason) = failure {
                    slot.keep(disk, &bytes, reason)?;
                }
                match unlocks {
                    true => slot.unlock(disk, &bytes),
                    false => Ok(()),
                }
            }));
        }
        Ok((data?, fetched.recovered_from))
    }

    pub fn open(&self, file: SaveFile, key: Key<'_>) -> Result<(Payload, Source)> {
        open(file, key, self.serializer.rust().as_deref())
    }

    /// The game's data from a file of this `version`, migrated.
    pub fn build(&self, (payload, source): (Payload, Source), version: i64) -> Result<Variant> {
        let manner = Manner {
            is_old: version < self.version,
            is_packed: self.is_for_csharp && !self.migrations.are_due(version, self.version),
        };
        let built = match payload {
            Payload::Value(value) => convert::load(value, &source, &self.classes, manner)?,
            Payload::Custom { bytes, is_blank } => {
                Built::of(self.serializer.deserialize_in_script(&bytes, is_blank)?)
            }
            Payload::Foreign { bytes, plain } => {
                self.importers.run(&bytes, plain, &self.classes)?
            }
        };
        self.migrations
            .apply(built, version, self.version, &self.classes)
    }

    /// Reads what a menu shows of a slot.
    pub fn glance(&self, slot: &GString) -> Result<Work<Glance>> {
        let (expected, shared) = (self.expected(), self.cipher.shared().cloned());
        Ok(Work::on(self.slot(slot)?, move |slot, disk| {
            let found = slot.read(disk, expected, Need::Preview)?;
            Ok(Glance::of(found, shared.as_ref().map(encryption::borrow)))
        }))
    }

    pub fn slot(&self, name: &GString) -> Result<Slot> {
        slot_in(&self.folder, name)
    }

    pub fn expected(&self) -> Expected {
        Expected {
            version: self.version,
            imports: !self.importers.is_empty(),
            syntax: match self.serializer.encoding() {
                Encoding::Text(syntax) => syntax,
                Encoding::Binary => Syntax::Json,
            },
        }
    }
}

/// A slot that is about to be used. What its stores have yet to write comes first.
pub(super) fn slot_in(folder: &Folder, name: &GString) -> Result<Slot> {
    folder.slot(&name.to_string()).inspect(store::start_pending)
}

/// Decrypts and decodes a file, as far as that takes no script.
fn open(
    file: SaveFile,
    key: Key<'_>,
    serializer: Option<&(dyn Serializer + Send + Sync)>,
) -> Result<(Payload, Source)> {
    Ok(match (file.data(key)?, serializer) {
        ((Payload::Custom { bytes, .. }, source), Some(serializer)) => {
            (Payload::Value(serializer.deserialize(&bytes)?), source)
        }
        (opened, _) => opened,
    })
}
