//! The base class of serializers, and what a subsystem makes of its `serializer`.

use std::sync::Arc;

use ferrokit_save::slot::{Encoding, Payload, Serializer};
use ferrokit_save::text::Syntax;
use ferrokit_save::{Error, ErrorKind, Result};
use godot::prelude::*;

use super::script;

const METHODS: [&str; 2] = ["_serialize", "_deserialize"];

/// Turns a save's data into bytes and back.
///
/// Use [KitJsonSerializer], [KitYamlSerializer] or [KitBinarySerializer], or extend this class with
/// [method _serialize] and [method _deserialize]. Both run on the main thread. The file around
/// your bytes still has a version, a checksum, a preview and backups.
#[derive(GodotClass)]
#[class(init, tool, base = Resource)]
pub struct KitSaveSerializer {
    native: Option<Arc<dyn Serializer + Send + Sync>>,
    base: Base<Resource>,
}

#[godot_api]
impl KitSaveSerializer {
    /// Gives the bytes to store for `data`. Return no bytes to fail the save.
    #[func(virtual)]
    fn serialize(&self, data: Variant) -> PackedByteArray {
        let _ = data;
        PackedByteArray::new()
    }

    /// Gives the data that `bytes` were made from. Return `null` to fail the load.
    #[func(virtual)]
    fn deserialize(&self, bytes: PackedByteArray) -> Variant {
        let _ = bytes;
        Variant::nil()
    }
}

impl KitSaveSerializer {
    /// Wraps a serializer written in Rust. In async calls it runs in the background.
    pub fn from_rust(serializer: impl Serializer + Send + Sync + 'static) -> Gd<Self> {
        Gd::from_init_fn(|base| Self {
            native: Some(Arc::new(serializer)),
            base,
        })
    }
}

/// A subsystem's serializer, by where it can run.
pub(super) enum SerializerKind {
    BuiltIn(Encoding),
    Rust(Arc<dyn Serializer + Send + Sync>),
    Script(Gd<Resource>),
}

impl SerializerKind {
    pub fn of(resource: Option<Gd<Resource>>) -> Result<Self> {
        let Some(resource) = resource else {
            return Ok(Self::BuiltIn(Encoding::Text(Syntax::Json)));
        };
        if script::has_methods(&resource, METHODS) {
            return Ok(Self::Script(resource));
        }
        let is_half_done = METHODS.iter().any(|method| resource.has_method(*method));
        let ours = resource.try_cast::<KitSaveSerializer>().ok();
        ours.filter(|_| !is_half_done)
            .and_then(Self::of_ours)
            .ok_or_else(|| {
                let cause = "the serializer needs both _serialize and _deserialize";
                Error::new(ErrorKind::InvalidParameter, cause)
            })
    }

    fn of_ours(serializer: Gd<KitSaveSerializer>) -> Option<Self> {
        let native = serializer.bind().native.clone();
        native.map(Self::Rust).or_else(|| {
            Some(Self::BuiltIn(
                match script::built_in_name(&serializer.upcast()).as_str() {
                    "json" => Encoding::Text(Syntax::Json),
                    "yaml" => Encoding::Text(Syntax::Yaml),
                    "binary" => Encoding::Binary,
                    _ => return None,
                },
            ))
        })
    }

    pub fn encoding(&self) -> Encoding {
        match self {
            Self::BuiltIn(encoding) => *encoding,
            _ => Encoding::Binary,
        }
    }

    pub fn rust(&self) -> Option<Arc<dyn Serializer + Send + Sync>> {
        match self {
            Self::Rust(serializer) => Some(serializer.clone()),
            _ => None,
        }
    }

    /// The data of a file that no built-in serializer wrote.
    pub fn deserialize_in_script(&self, bytes: &[u8], is_blank: bool) -> Result<Variant> {
        let Self::Script(plugin) = self else {
            let cause = "a serializer of the game's own wrote the file, and it is not set";
            return Err(Error::new(ErrorKind::InvalidParameter, cause));
        };
        let given = script::call(
            plugin,
            METHODS[1],
            PackedByteArray::from(bytes).to_variant(),
        );
        script::check_data(given, is_blank, METHODS[1])
    }
}

pub(super) fn serialize_in_script(plugin: &Gd<Resource>, data: &Variant) -> Result<Payload> {
    Ok(Payload::Custom {
        is_blank: script::is_blank(data),
        bytes: script::call_for_bytes(plugin, METHODS[0], data.clone())?,
    })
}
