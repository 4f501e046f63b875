//! Saving and loading, split into what needs the main thread and what does not.

use std::time::{SystemTime, UNIX_EPOCH};

use ferrokit_save::cipher::Cipher;
use ferrokit_save::disk::System;
use ferrokit_save::slot::{
    Encoding, Expected, Folder, Format, Header, Key, Keying, Need, Payload, Preview, Reason,
    Rekeying, Save, SaveFile, Serializer, Slot, Source,
};
use ferrokit_save::text::Syntax;
use ferrokit_save::{Error, ErrorKind, Result};
use godot::classes::Image;
use godot::prelude::*;

use super::convert::{self, Classes, Undo};
use super::encryption::{self, CipherKind};
use super::info::Details;
use super::keyring::{self, Keyring};
use super::migration::Migrations;
use super::serializer::{self, SerializerKind};
use super::thumbnail;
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
}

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
        let mut save = self.snapshot(contents)?;
        let (encoding, compressed) = (self.serializer.encoding(), self.compressed);
        let rust = self.serializer.rust();
        let encode = move |cipher: Option<&dyn Cipher>| {
            if let (Some(serializer), Payload::Value(data)) = (rust, &save.payload) {
                save.payload = Payload::Custom {
                    bytes: serializer.serialize(data)?,
                    is_blank: false,
                };
            }
            save.encode(Format {
                encoding,
                compressed,
                cipher,
            })
        };
        let (expected, backups) = (self.expected(), self.backups);
        let write = move |slot: &Slot, bytes: &[u8], keying: Keying<'_>| {
            slot.write(&System, bytes, expected, backups, keying)
        };
        let keyring = Keyring::of(&self.folder, self.subsystem, &self.cipher);
        let remember =
            |file| keyring::remember(&self.folder, Some(self.subsystem), &self.cipher, file);
        if let Some(keyring) = keyring.shared() {
            remember(None);
            return Ok(Work::on(slot, move |slot| {
                let bytes = encode(encryption::borrow(&keyring.current))?;
                keyring.with_keys(|keys| write(slot, &bytes, Keying::Keys(keys)))
            }));
        }
        let bytes = encode(self.cipher.as_cipher())?;
        let rekeying = self.plan_rekeying(&slot, &keyring)?;
        remember(Some(&bytes));
        Ok(Work::on(slot, move |slot| {
            write(slot, &bytes, Keying::Planned(rekeying))
        }))
    }

    /// Tries the keys on the main thread, for the ciphers of scripts.
    fn plan_rekeying(&self, slot: &Slot, keyring: &Keyring) -> Result<Rekeying> {
        let plan = || keyring.with_keys(|keys| slot.plan_rekeying(&System, self.expected(), keys));
        // If the file on disk has the current key, so have the saves that are pending, and the
        // call need not wait for them.
        if slot.exists(&System)
            && let Ok(rekeying) = plan()
            && rekeying.is_empty()
        {
            return Ok(rekeying);
        }
        worker::finish_slot(slot);
        plan()
    }

    fn snapshot(&self, contents: &Contents) -> Result<Save> {
        let payload = match &self.serializer {
            SerializerKind::Script(plugin) => {
                serializer::serialize_in_script(plugin, &contents.data)?
            }
            _ => Payload::Value(convert::to_value(&contents.data, &self.classes)?),
        };
        let summary = convert::to_value(&contents.summary, &self.classes)
            .map_err(|error| Error::new(error.kind(), format_args!("in the summary, {error}")))?;
        let encode = |image| thumbnail::encode(image, self.thumbnail_size);
        let thumbnail = contents.thumbnail.as_ref().map(encode).unwrap_or_default();
        let now = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default();
        Ok(Save {
            header: Header {
                version: self.version,
                time: now.as_millis() as f64 / 1000.0,
            },
            preview: Preview { summary, thumbnail },
            payload,
        })
    }

    pub fn fetch(&self, slot: &GString) -> Result<Work<Fetched>> {
        let (expected, rust) = (self.expected(), self.serializer.rust());
        let shared = self.cipher.shared().cloned();
        Ok(Work::on(self.slot(slot)?, move |slot| {
            let found = slot.read(&System, expected, Need::Data)?;
            let bytes = found.file.bytes().to_vec();
            Ok(Fetched {
                slot: slot.clone(),
                was_locked: slot.is_locked(&System, &bytes).unwrap_or(false),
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
    /// `carry_out` is given any work that the outcome calls for, such as keeping the file aside.
    pub fn finish_load(
        &self,
        fetched: Fetched,
        carry_out: impl FnOnce(Work<()>),
    ) -> Result<(Variant, Option<Error>)> {
        let opened = match fetched.stage {
            Stage::Opened(opened) => opened,
            Stage::Encrypted(file) => self.open(file, self.cipher.as_cipher()),
        };
        let data = opened.and_then(|opened| self.build(opened, fetched.version));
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
            carry_out(Work::on(fetched.slot, move |slot| {
                if let Some(reason) = failure {
                    slot.keep(&System, &bytes, reason)?;
                }
                match unlocks {
                    true => slot.unlock(&System, &bytes),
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
        let (data, undo) = match payload {
            Payload::Value(value) => convert::load(value, &source, &self.classes)?,
            Payload::Custom { bytes, is_blank } => (
                self.serializer.deserialize_in_script(&bytes, is_blank)?,
                Undo::default(),
            ),
        };
        let data = self.migrations.apply(data, version, self.version)?;
        undo.dismiss();
        Ok(data)
    }

    pub fn details(&self, slot: &GString) -> Result<Details> {
        let expected = self.expected();
        let read = move |slot: &Slot| slot.read(&System, expected, Need::Preview);
        let found = Work::on(self.slot(slot)?, read).run()?;
        let mut details = Details::of(&found.file, found.modified);
        details.recovered = found.recovered_from.is_some();
        let added = self.add_preview(&mut details, &found.file, self.cipher.as_cipher());
        if (added.as_ref()).is_err_and(|error| error.kind() == ErrorKind::Unauthorized) {
            Slot::note_locked(found.file.bytes());
        }
        added.map(|()| details)
    }

    pub fn add_preview(&self, details: &mut Details, file: &SaveFile, key: Key<'_>) -> Result<()> {
        let preview = file.preview(key)?;
        details.summary = convert::to_variant(&preview.summary, &self.classes)?;
        details.thumbnail = thumbnail::decode(&preview.thumbnail);
        Ok(())
    }

    pub fn slot(&self, name: &GString) -> Result<Slot> {
        slot_in(&self.folder, name)
    }

    pub fn expected(&self) -> Expected {
        Expected {
            version: self.version,
            syntax: match self.serializer.encoding() {
                Encoding::Text(syntax) => syntax,
                Encoding::Binary => Syntax::Json,
            },
        }
    }
}

pub(super) fn slot_in(folder: &Folder, name: &GString) -> Result<Slot> {
    folder.slot(&name.to_string())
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
