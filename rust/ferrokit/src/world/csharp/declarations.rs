//! What `cargo xtask codegen` reads to write C#, and the digests by which C# notices that its
//! generated files are stale.

use ferrokit_world::declare::{Hint, Method, ValueType, classes};
use ferrokit_world::{Class, Value};
use serde_json::{Value as Json, json};

use super::table;
use crate::world::classdb::help_pages;
use crate::world::hosting::has_layer_methods;

/// The function table, the declared components, and the help pages of all classes.
pub(super) fn all() -> Json {
    json!({
        "table": { "version": table_version(), "records": records(), "functions": functions() },
        "components": Vec::from_iter(classes().into_iter().map(component)),
        "help": Vec::from_iter(godot::docs::__gather_xml_docs().chain(help_pages())),
    })
}

/// Changes with anything that the table's C# side relies on.
pub(super) fn table_version() -> u64 {
    digest(json!([table::REVISION, records(), functions()]))
}

/// Changes with anything that a component's generated class relies on.
pub(super) fn class_version(class: &'static Class) -> u64 {
    let fields = (class.public_fields()).map(|(index, _)| field(class, index));
    let methods = class.lineage().flat_map(|it| &it.methods).map(method);
    digest(fields.chain(methods).collect())
}

/// FNV-1a over all but the help texts. The result is in the C# files, so it must be the same in
/// every build and on every system.
fn digest(mut declaration: Json) -> u64 {
    remove_help(&mut declaration);
    declaration.sort_all_objects();
    (declaration.to_string().bytes()).fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)
    })
}

fn remove_help(declaration: &mut Json) {
    match declaration {
        Json::Array(items) => items.iter_mut().for_each(remove_help),
        Json::Object(members) => {
            members.remove("doc");
            members.values_mut().for_each(remove_help);
        }
        _ => {}
    }
}

fn records() -> Json {
    let record = |(name, members)| json!({ "name": name, "members": members });
    table::records().into_iter().map(record).collect()
}

fn functions() -> Json {
    let functions = table::functions().into_iter();
    (functions.map(|it| json!({ "name": it.name, "members": it.parameters }))).collect()
}

fn component(class: &'static Class) -> Json {
    let fields = (class.public_fields()).map(|(index, _)| field(class, index));
    json!({
        "name": class.name,
        "doc": class.doc,
        "parent": class.parent.map(|parent| parent.name),
        "is_abstract": class.is_abstract,
        "is_built_in": ferrokit_world::declare::is_built_in(class),
        "version": class_version(class),
        "inherited": class.parent.map_or(0, |parent| parent.fields.len()),
        "fields": Vec::from_iter(fields),
        "methods": Vec::from_iter(class.methods.iter().map(method)),
    })
}

fn field(class: &'static Class, index: usize) -> Json {
    let field = &class.fields[index];
    let of = match (field.value_type, field.rules.hint) {
        (ValueType::Int(_), _) if is_unsigned(class, index) => json!("UInt32"),
        (ValueType::Int(_), _) if !holds(class, index, i64::MAX) => json!("Int32"),
        (ValueType::Asset, Hint::Resource(classes)) => json!({ "Asset": classes }),
        (of, _) => value_type(of),
    };
    let mut declared = json!({ "index": index, "name": field.name, "doc": field.doc, "type": of });
    if is_unsigned(class, index) && has_layer_methods(class, field) {
        declared["is_layers"] = true.into();
    }
    declared
}

/// Whether a field is a `uint` in C#: one that needs all 32 bits, such as a mask.
fn is_unsigned(class: &'static Class, index: usize) -> bool {
    holds(class, index, u32::MAX.into())
        && !holds(class, index, -1)
        && !holds(class, index, i64::MAX)
}

fn holds(class: &'static Class, index: usize, value: i64) -> bool {
    let mut component = class.instantiate();
    component.set_field(index, Value::Int(value)).is_ok()
}

fn method(method: &Method) -> Json {
    let parameters = method.parameters.iter().map(|it| {
        let default = Vec::from_iter(it.default.as_ref().map(literal));
        json!({ "name": it.name, "type": value_type(it.value_type), "default": default })
    });
    json!({
        "name": method.name,
        "doc": method.doc,
        "parameters": Vec::from_iter(parameters),
        "returns": method.returns.map(value_type),
    })
}

fn value_type(of: ValueType) -> Json {
    match of {
        ValueType::Int(_) => json!("Int64"),
        ValueType::Asset => json!({ "Asset": "Resource" }),
        ValueType::Enum(it) => {
            let constant = |(name, doc): &(&str, &str)| json!({ "name": name, "doc": doc });
            let constants = Vec::from_iter(it.constants.iter().map(constant));
            json!({ "Enum": { "name": it.name, "doc": it.doc, "constants": constants } })
        }
        plain => json!(format!("{plain:?}")),
    }
}

/// A parameter's default. JSON has no infinity, so each float is text.
fn literal(value: &Value) -> Json {
    let floats = |all: &[f32]| Json::from_iter(all.iter().map(|it| format!("{it:?}")));
    match value {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) => json!(format!("{value:?}")),
        Value::Text(value) => json!(value),
        Value::Vector(value) => floats(&value.to_array()),
        Value::Color(value) => floats(&value.0),
        Value::Points(points) => points.iter().map(|it| floats(&it.to_array())).collect(),
        Value::IntVector(value) => json!(value.to_array()),
        Value::Vector3(value) => floats(&value.to_array()),
        Value::Nil | Value::Entity(_) | Value::Asset(_) => Json::Null,
    }
}
