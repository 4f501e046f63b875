//! Saving and loading, split into what needs the main thread and what does not.

use std::time::{SystemTime, UNIX_EPOCH};

use ferrokit_save::cipher::Cipher;
use ferrokit_save::disk::System;
use ferrokit_save::queue::Lane;
use ferrokit_save::slot::{
    Encoding, Expected, Folder, Format, Header, Need, Payload, Preview, Save, SaveFile, Serializer,
    Slot, Source,
};
use ferrokit_save::text::Syntax;
use ferrokit_save::{Error, Result};
use godot::classes::Image;
use godot::prelude::*;

use super::convert::{self, Classes, Undo};
use super::encryption::{self, CipherKind};
use super::info::Details;
use super::migration::Migrations;
use super::serializer::{self, SerializerKind};
use super::thumbnail;
use super::worker::Work;

/// A copy of a subsystem's settings at one call. Scripts that run during the call, or before a
/// task ends, can therefore use and change the subsystem freely.
pub(super) struct Setup {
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
    version: i64,
    recovered_from: Option<Error>,
    stage: Stage,
}

enum Stage {
    Encrypted(SaveFile),
    Opened(Payload, Source),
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
        let write =
            move |slot: &Slot, bytes: Vec<u8>| slot.write(&System, &bytes, expected, backups);
        Ok(match &self.cipher {
            CipherKind::Script(cipher) => {
                let bytes = encode(Some(cipher))?;
                work(slot, move |slot| write(slot, bytes))
            }
            CipherKind::Shared(cipher) => {
                let cipher = cipher.clone();
                work(slot, move |slot| {
                    write(slot, encode(encryption::borrow(&cipher))?)
                })
            }
        })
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
        let shared = match &self.cipher {
            CipherKind::Shared(cipher) => Some(cipher.clone()),
            CipherKind::Script(_) => None,
        };
        Ok(work(self.slot(slot)?, move |slot| {
            let found = slot.read(&System, expected, Need::Data)?;
            Ok(Fetched {
                version: found.file.header().version,
                recovered_from: found.recovered_from,
                stage: match shared {
                    Some(cipher) => {
                        let (payload, source) = found.file.data(encryption::borrow(&cipher))?;
                        Stage::Opened(deserialize_in_rust(payload, rust.as_deref())?, source)
                    }
                    None => Stage::Encrypted(found.file),
                },
            })
        }))
    }

    /// Builds and migrates the data. Gives also what was wrong with the save, if it is a backup's.
    pub fn finish_load(&self, fetched: Fetched) -> Result<(Variant, Option<Error>)> {
        let (payload, source) = match fetched.stage {
            Stage::Opened(payload, source) => (payload, source),
            Stage::Encrypted(file) => {
                let (payload, source) = file.data(self.cipher.as_cipher())?;
                (
                    deserialize_in_rust(payload, self.serializer.rust().as_deref())?,
                    source,
                )
            }
        };
        let (data, undo) = match payload {
            Payload::Value(value) => convert::load(value, &source, &self.classes)?,
            Payload::Custom { bytes, is_blank } => (
                self.serializer.deserialize_in_script(&bytes, is_blank)?,
                Undo::default(),
            ),
        };
        let data = self.migrations.apply(data, fetched.version, self.version)?;
        undo.dismiss();
        Ok((data, fetched.recovered_from))
    }

    pub fn details(&self, slot: &GString) -> Result<Details> {
        let expected = self.expected();
        let (slot, read) = (self.slot(slot)?, move |slot: &Slot| {
            slot.read(&System, expected, Need::Preview)
        });
        let path = slot.path();
        let found = work(slot, read).run()?;
        let preview = found.file.preview(self.cipher.as_cipher())?;
        let mut header = found.file.header();
        if header.time == 0.0 {
            // A file from before the game used Ferrokit has no time of its own.
            let modified = path.metadata().and_then(|file| file.modified()).ok();
            let age = modified.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
            header.time = age.unwrap_or_default().as_secs_f64();
        }
        Ok(Details {
            header,
            size: found.file.bytes().len(),
            summary: convert::to_variant(&preview.summary, &self.classes)?,
            thumbnail: thumbnail::decode(&preview.thumbnail),
            recovered: found.recovered_from.is_some(),
        })
    }

    fn slot(&self, name: &GString) -> Result<Slot> {
        slot_in(&self.folder, name)
    }

    fn expected(&self) -> Expected {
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

pub(super) fn work<T>(
    slot: Slot,
    job: impl FnOnce(&Slot) -> Result<T> + Send + 'static,
) -> Work<T> {
    Work {
        lane: Lane::of(&slot.path()),
        job: Box::new(move || job(&slot)),
    }
}

fn deserialize_in_rust(
    payload: Payload,
    serializer: Option<&(dyn Serializer + Send + Sync)>,
) -> Result<Payload> {
    match (payload, serializer) {
        (Payload::Custom { bytes, .. }, Some(serializer)) => {
            serializer.deserialize(&bytes).map(Payload::Value)
        }
        (payload, _) => Ok(payload),
    }
}
