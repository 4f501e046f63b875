//! Stores the Godot objects in a snapshot's bytes: scripts, resources and entities.

use std::sync::LazyLock;

use ferrokit_world::{
    Asset, Component, ComponentRef, Decoder, Encoder, Error, Hosted, Result, Snapshot, Transform,
    Uuid,
};
use godot::classes::{ResourceLoader, Script};
use godot::global::{bytes_to_var, var_to_bytes};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::Contents;
use super::fields::{Fields, replace};
use crate::runtime::as_array;
use crate::world::hosting::value::{from_asset, is_null, to_asset};
use crate::world::hosting::{
    ScriptType, attachment_of, detached_object, detached_proxy, handle_of,
};

/// Marks a list of strings as standing for an object. No game's list starts with it.
const MARK: &str = "\u{1}ferrokit object";

/// Tells this run of the game from others, in which an instance id means nothing.
static RUN: LazyLock<String> = LazyLock::new(|| Uuid::new_v4().to_string());

pub(super) fn encode(contents: &Contents) -> Result<Vec<u8>> {
    contents.world.to_bytes(&mut Writer(contents))
}

pub(super) fn decode(bytes: &[u8]) -> Result<Contents> {
    let mut reader = Reader::default();
    let world = Snapshot::from_bytes(bytes, &mut reader)?;
    Ok(Contents {
        world,
        fields: reader.0,
    })
}

struct Writer<'a>(&'a Contents);

impl Encoder for Writer<'_> {
    fn asset(&mut self, asset: &Asset) -> Result<Vec<u8>> {
        Ok(pack(&from_asset(asset)))
    }

    fn hosted(&mut self, component: ComponentRef, hosted: &Hosted) -> Result<Vec<u8>> {
        let script = ScriptType::of_hosted(hosted).and_then(|it| it.script());
        let values = self.0.fields[&component].0.iter().cloned();
        Ok(pack(
            &values
                .chain([script.to_variant()])
                .collect::<VarArray>()
                .to_variant(),
        ))
    }
}

#[derive(Default)]
struct Reader(FxHashMap<ComponentRef, Fields>);

impl Decoder for Reader {
    fn asset(&mut self, bytes: &[u8]) -> Result<Asset> {
        Ok(to_asset(&unpack(bytes)?))
    }

    fn hosted(&mut self, component: ComponentRef, bytes: &[u8]) -> Result<Hosted> {
        let differs = || {
            Error::BadSnapshot("a script in the snapshot has changed since it was taken".to_owned())
        };
        let mut values: Vec<_> = as_array(&unpack(bytes)?)
            .ok_or_else(differs)?
            .iter_shared()
            .collect();
        let script = values
            .pop()
            .and_then(|it| it.try_to::<Gd<Script>>().ok())
            .ok_or_else(differs)?;
        let script_type = ScriptType::of(&script)
            .ok()
            .filter(|it| it.exported().count() == values.len())
            .ok_or_else(differs)?;
        self.0.insert(component, Fields(values));
        Ok(script_type.host(&script_type.instantiate().map_err(|_| differs())?))
    }
}

fn pack(value: &Variant) -> Vec<u8> {
    let plain = replace(value, &mut |value| {
        (value.get_type() == VariantType::OBJECT).then(|| stand_in(value))
    });
    var_to_bytes(plain.as_ref().unwrap_or(value)).to_vec()
}

fn stand_in(object: &Variant) -> Variant {
    let words = if let Some(handle) = handle_of(object) {
        vec![
            "entity".to_owned(),
            handle_to_text(handle.entity.transform()),
        ]
    } else if let Some(attachment) = attachment_of(object) {
        vec!["component".to_owned(), handle_to_text(attachment.component)]
    } else if let Some(id) = object
        .object_id_unchecked()
        .filter(|id| !is_null(object) && id.lookup_validity())
    {
        let path = object
            .try_to::<Gd<Resource>>()
            .map(|it| it.get_path().to_string())
            .unwrap_or_default();
        vec![RUN.clone(), id.to_i64().to_string(), path]
    } else {
        return Variant::nil();
    };
    [MARK]
        .into_iter()
        .chain(words.iter().map(String::as_str))
        .map(GString::from)
        .collect::<PackedStringArray>()
        .to_variant()
}

fn unpack(bytes: &[u8]) -> Result<Variant> {
    let plain = bytes_to_var(&bytes.into());
    let mut failure = None;
    let value = replace(&plain, &mut |value| {
        let words = (value.get_type() == VariantType::PACKED_STRING_ARRAY)
            .then(|| value.to::<PackedStringArray>())?;
        let words: Vec<_> = words.as_slice().iter().map(GString::to_string).collect();
        let (_, words) = words.split_first().filter(|(first, _)| *first == MARK)?;
        Some(find(words).unwrap_or_else(|| {
            failure = Some(words.last().filter(|path| !path.is_empty()).cloned());
            Variant::nil()
        }))
    });
    match failure {
        None => Ok(value.unwrap_or(plain)),
        Some(Some(path)) => Err(Error::BadSnapshot(format!(
            "the snapshot needs {path}, which cannot be loaded"
        ))),
        Some(None) => Err(Error::BadSnapshot(
            "the snapshot needs an object that has no file and no longer exists".to_owned(),
        )),
    }
}

fn find(words: &[String]) -> Option<Variant> {
    match words {
        [kind, handle] if kind == "entity" => {
            Some(detached_object(handle_from_text(handle)?.entity))
        }
        // It only carries its handle to the restore, so its class does not matter.
        [_, handle] => Some(detached_proxy(
            Transform::class(),
            handle_from_text(handle)?,
        )),
        [run, id, path] => {
            let id = id
                .parse()
                .ok()
                .and_then(InstanceId::try_from_i64)
                .filter(|_| *run == *RUN);
            let living = id.and_then(|id| Gd::<Object>::try_from_instance_id(id).ok());
            living
                .or_else(|| load(path))
                .map(|object| object.to_variant())
        }
        _ => None,
    }
}

fn load(path: &str) -> Option<Gd<Object>> {
    let mut loader = ResourceLoader::singleton();
    let is_inside = path.starts_with("res://") && !path.split(['/', '\\']).any(|part| part == "..");
    (is_inside && loader.exists(path))
        .then(|| loader.load(path))
        .flatten()
        .map(Gd::upcast)
}

fn handle_to_text(handle: ComponentRef) -> String {
    handle.to_bits().map(|bits| bits.to_string()).join(" ")
}

fn handle_from_text(text: &str) -> Option<ComponentRef> {
    let bits: Vec<u64> = text
        .split(' ')
        .map(|it| it.parse().ok())
        .collect::<Option<_>>()?;
    Some(ComponentRef::from_bits(bits.try_into().ok()?))
}
