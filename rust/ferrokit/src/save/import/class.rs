//! The importers that come with Ferrokit.

use ferrokit_save::{Result, Text, Value, import};
use godot::prelude::*;

use super::unwrap::{contents, key_of};
use crate::runtime::{OrReport, require_main_thread};
use crate::save::KitSaveResult;
use crate::save::convert::resolve_uid;
use crate::save::result::Action;

/// Reads the files that games write with [ConfigFile], [FileAccess] and [JSON], for
/// [method KitSaveSubsystem.add_importer].
///
/// ```gdscript
/// Saves.add_importer(KitImport.config_file)
/// Saves.add_importer(KitImport.store_var.bind("old password"))
/// ```
///
/// Each method takes the bytes of a file, and gives a [KitSaveResult] with the data. The file may be
/// compressed, or encrypted with `password`. Unlike Godot's own readers, these run no code that the
/// file chooses: they build only what a save can hold.
#[derive(GodotClass)]
#[class(init, base = RefCounted)]
pub struct KitImport {}

type Outcome = Option<Gd<KitSaveResult>>;

#[godot_api]
impl KitImport {
    /// Reads a [ConfigFile] as a dictionary of its sections, each a dictionary of its keys.
    #[func]
    pub fn config_file(bytes: PackedByteArray, #[opt(default = "")] password: GString) -> Outcome {
        let known = |uid: &str| Some(Text::from(resolve_uid(uid))).filter(|path| path != uid);
        read("config_file", &bytes, &key_of(&password), |file| {
            import::config_file(file, &known)
        })
    }

    /// Reads what [method FileAccess.store_var] or `var_to_bytes` wrote. It gives the value, or an
    /// array of the values if the file has several.
    #[func]
    pub fn store_var(bytes: PackedByteArray, #[opt(default = "")] password: GString) -> Outcome {
        read("store_var", &bytes, &key_of(&password), |file| {
            let values = <[Value; 1]>::try_from(import::stored_values(file)?);
            Ok(values.map_or_else(Value::Array, |[value]| value))
        })
    }

    /// Like [method store_var], but gives an array also for one value. Use it if your game stored
    /// one value for each node.
    #[func]
    pub fn store_var_list(
        bytes: PackedByteArray,
        #[opt(default = "")] password: GString,
    ) -> Outcome {
        let list = |file: &[u8]| import::stored_values(file).map(Value::Array);
        read("store_var_list", &bytes, &key_of(&password), list)
    }

    /// Reads a file with one JSON document on each line, as an array of them.
    #[func]
    pub fn json_lines(bytes: PackedByteArray, #[opt(default = "")] password: GString) -> Outcome {
        read("json_lines", &bytes, &key_of(&password), import::json_lines)
    }

    /// Reads a file that is one JSON document.
    #[func]
    pub fn json(bytes: PackedByteArray, #[opt(default = "")] password: GString) -> Outcome {
        read("json", &bytes, &key_of(&password), import::json)
    }

    /// Gives the bytes that were written to a file, for an importer of your own format.
    #[func]
    pub fn contents(bytes: PackedByteArray, #[opt(default = "")] password: GString) -> Outcome {
        read("contents", &bytes, &key_of(&password), |file| {
            Ok(Value::Bytes(file.into()))
        })
    }

    /// Like [method contents], for a file of [method FileAccess.open_encrypted] with this `key`.
    #[func]
    pub fn contents_with_key(bytes: PackedByteArray, key: PackedByteArray) -> Outcome {
        read("contents_with_key", &bytes, &key, |file| {
            Ok(Value::Bytes(file.into()))
        })
    }
}

fn read(
    method: &str,
    file: &PackedByteArray,
    key: &PackedByteArray,
    parse: impl FnOnce(&[u8]) -> Result<Value>,
) -> Outcome {
    require_main_thread().or_report(&format!("KitImport.{method}"))?;
    let data = super::build(contents(file.as_slice(), key).and_then(|file| parse(&file)));
    Some(KitSaveResult::new(
        Action::Load,
        &method.into(),
        data.map(|data| (data, None)),
    ))
}
