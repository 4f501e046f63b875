//! The C# classes of the components that are declared in Rust, and of their enums.

use serde_json::Value as Json;

use super::declarations::{Component, ComponentMethod, Enumeration, Field, FieldType};
use super::{Files, HEADER, docs, names};

const INDENT: &str = "    ";

/// Always spelled out, since a game's class may have the name of anything in it.
const INTEROP: &str = "Ferrokit.Interop";

/// The files of Ferrokit's own components, or else of the game's.
pub fn files(components: &[Component], built_in: bool) -> Files {
    let mut files = Files::new();
    for component in components.iter().filter(|it| it.is_built_in == built_in) {
        files.insert(format!("{}.cs", component.name), class(component));
        let signatures = component.methods.iter().flat_map(|method| {
            let parameters = method.parameters.iter().map(|it| &it.r#type);
            parameters.chain(&method.returns)
        });
        let fields = component.fields.iter().map(|field| &field.r#type);
        for of in fields.chain(signatures) {
            if let FieldType::Enum(it) = of {
                let text = preamble(component) + &enumeration(it, &it.name);
                files.insert(format!("{}.cs", it.name), text);
            }
        }
    }
    files
}

/// A game's classes are global, as they are in GDScript.
fn preamble(class: &Component) -> String {
    match class.is_built_in {
        true => format!("{HEADER}using Godot;\n\nnamespace Ferrokit;\n"),
        false => format!("{HEADER}using Ferrokit;\nusing Godot;\n"),
    }
}

/// An enum whose constants lose their `prefix`.
pub fn enumeration(of: &Enumeration, prefix: &str) -> String {
    let constants = of.constants.iter().map(|it| {
        let (doc, name) = (
            docs::xml(&it.doc, INDENT),
            names::constant(prefix, &it.name),
        );
        let value = it
            .value
            .map_or(String::new(), |value| format!(" = {value}"));
        format!("{doc}    {name}{value},\n")
    });
    let (doc, constants) = (docs::xml(&of.doc, ""), Vec::from_iter(constants).join("\n"));
    format!("\n{doc}public enum {}\n{{\n{constants}}}\n", of.name)
}

fn class(class: &Component) -> String {
    let (name, doc, version) = (&class.name, docs::xml(&class.doc, ""), class.version);
    let base = class.parent.as_deref().unwrap_or("KitNativeComponent");
    let hides = if class.parent.is_some() { "new " } else { "" };
    let full_name = match class.is_built_in {
        true => name.to_owned(),
        false => format!("global::{name}"),
    };
    let (kind, constructor, create) = match class.is_abstract {
        true => ("abstract ", String::new(), "null".to_owned()),
        false => (
            "",
            format!(
                "    /// <summary>Makes a template with the defaults.</summary>
    public {name}() : base(DeclaredClasses.{name}.NewTemplate()) {{ }}

"
            ),
            format!("static origin => new {full_name}(origin)"),
        ),
    };
    let own_fields = class.fields.iter().filter(|it| it.index >= class.inherited);
    let properties: String = own_fields.map(|it| property(class, it)).collect();
    let methods = class.methods.iter().enumerate();
    let methods: String = methods
        .map(|(index, it)| method(class, index, it))
        .collect();
    let columns = class.fields.iter().filter_map(|it| column(class, it));
    let columns = Vec::from_iter(columns).join("\n");
    let mut entry = format!(
        "internal static partial class DeclaredClasses
{{
    public static readonly Interop.DeclaredClass {name} = new(typeof({full_name}), {version:#018x}, {create});
}}"
    );
    if !class.is_built_in {
        entry = format!(
            "namespace Ferrokit\n{{\n    {}\n}}",
            entry.replace('\n', "\n    ")
        );
    }
    let preamble = preamble(class);
    format!(
        "{preamble}
{doc}public {kind}partial class {name} : {base}
{{
{constructor}    internal {name}({INTEROP}.Origin origin) : base(origin) {{ }}
{properties}
    /// <summary>Wraps the engine's template or proxy, such as one from the inspector or from GDScript.</summary>
    public static {hides}{name} From(GodotObject component) => {INTEROP}.ComponentObjects.Cast<{name}>(component);
{methods}
    /// <summary>The fields that a <see cref=\"KitQuery\"/> reads and writes in bulk.</summary>
    public static {hides}class Fields
    {{
{columns}    }}
}}

{entry}
"
    )
}

fn property(class: &Component, field: &Field) -> String {
    let (of, index) = (&field.r#type, field.index);
    let (get, set) = (
        unpack(of, &format!("ReadField({index})")),
        pack(of, "value"),
    );
    let (of, name) = (type_name(of), names::member(&class.name, &field.name));
    let doc = docs::xml(&field.doc, INDENT);
    let methods = match field.is_layers {
        true => layer_methods(&name),
        false => Default::default(),
    };
    format!(
        "\n{doc}    public {of} {name} {{ get => {get}; set => WriteField({index}, {set}); }}\n{methods}"
    )
}

fn layer_methods(name: &str) -> String {
    format!(
        "
    /// <summary>Whether a layer, from 1 to 32, is turned on in <see cref=\"{name}\"/>.</summary>
    public bool Get{name}Value(int layerNumber) => ({name} & LayerBit(layerNumber)) != 0;

    /// <summary>Turns a layer, from 1 to 32, on or off in <see cref=\"{name}\"/>.</summary>
    public void Set{name}Value(int layerNumber, bool value) =>
        {name} = value ? {name} | LayerBit(layerNumber) : {name} & ~LayerBit(layerNumber);
"
    )
}

fn column(class: &Component, field: &Field) -> Option<String> {
    use FieldType::{Asset, Entity, Name, Points, Text};

    let (class, index) = (&class.name, field.index);
    let (of, name) = (type_name(&field.r#type), names::member(class, &field.name));
    let doc = docs::xml(&field.doc, &INDENT.repeat(2));
    let line = format!(
        "public static readonly KitField<{of}> {name} = new(DeclaredClasses.{class}, {index});"
    );
    (!matches!(field.r#type, Text | Name | Points | Entity | Asset(_)))
        .then(|| format!("{doc}        {line}\n"))
}

fn method(class: &Component, index: usize, method: &ComponentMethod) -> String {
    let parameters = method.parameters.iter().map(|parameter| {
        let (of, name) = (&parameter.r#type, names::parameter(&parameter.name));
        let type_name = type_name(of);
        let (declaration, value) = match parameter.default.first().map(|it| literal(of, it)) {
            None => (format!("{type_name} {name}"), name),
            // Only a constant can stand in a signature.
            Some(it) if it.starts_with("new ") => (
                format!("{type_name}? {name} = null"),
                format!("{name} ?? {it}"),
            ),
            Some(it) => (format!("{type_name} {name} = {it}"), name),
        };
        (declaration, pack(of, &value))
    });
    let (parameters, arguments): (Vec<_>, Vec<_>) = parameters.unzip();
    let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
    let class = &class.name;
    let call = format!("InvokeMethod(DeclaredClasses.{class}, {index}, [{arguments}])");
    let (returns, body) = match &method.returns {
        Some(of) => (type_name(of), unpack(of, &call)),
        None => ("void", call),
    };
    let doc = docs::xml(&method.doc, INDENT);
    let name = names::member(class, &method.name);
    format!("\n{doc}    public {returns} {name}({parameters}) =>\n        {body};\n")
}

fn type_name(of: &FieldType) -> &str {
    match of {
        FieldType::Bool => "bool",
        FieldType::Int32 => "int",
        FieldType::UInt32 => "uint",
        FieldType::Int64 => "long",
        FieldType::Enum(it) => &it.name,
        FieldType::Float => "float",
        FieldType::Double => "double",
        FieldType::Vector => "Vector2",
        FieldType::IntVector => "Vector2I",
        FieldType::Vector3 => "Vector3",
        FieldType::Color => "Color",
        FieldType::Text | FieldType::Name => "string",
        FieldType::Points => "Vector2[]",
        FieldType::Entity => "KitEntity?",
        // C# spells some of the engine's classes differently, and does not know the game's own.
        FieldType::Asset(classes) => match classes.as_str() {
            "Texture2D" => "Texture2D?",
            "SpriteFrames" => "SpriteFrames?",
            "Font" => "Font?",
            "Curve2D" => "Curve2D?",
            "PackedScene" => "PackedScene?",
            "AudioStream" => "AudioStream?",
            "PhysicsMaterial" => "PhysicsMaterial?",
            _ if classes.split(',').all(|it| it.ends_with("Material")) => "Material?",
            _ => "Resource?",
        },
    }
}

/// The expression that puts `value` into a cell.
fn pack(of: &FieldType, value: &str) -> String {
    match of {
        FieldType::Enum(_) => format!("{INTEROP}.Cell.Of((long){value})"),
        _ => format!("{INTEROP}.Cell.Of({value})"),
    }
}

/// The expression that takes a value out of `cell`.
fn unpack(of: &FieldType, cell: &str) -> String {
    let name = type_name(of);
    match of {
        FieldType::Bool => format!("{cell}.AsBool()"),
        FieldType::Int32 | FieldType::UInt32 | FieldType::Int64 | FieldType::Enum(_) => {
            format!("({name}){cell}.AsInt()")
        }
        FieldType::Float => format!("{cell}.AsFloat()"),
        FieldType::Double => format!("{cell}.AsDouble()"),
        FieldType::Vector => format!("{cell}.AsVector()"),
        FieldType::IntVector => format!("{cell}.AsIntVector()"),
        FieldType::Vector3 => format!("{cell}.AsVector3()"),
        FieldType::Color => format!("{cell}.AsColor()"),
        FieldType::Text | FieldType::Name => format!("{cell}.TakeText()"),
        FieldType::Points => format!("{cell}.TakeList<Vector2>()"),
        FieldType::Entity => format!("{cell}.AsEntity()"),
        FieldType::Asset(_) => format!("({name}){cell}.TakeObject()"),
    }
}

/// A parameter's default.
fn literal(of: &FieldType, value: &Json) -> String {
    let list = |items: &[Json], of| Vec::from_iter(items.iter().map(|it| literal(of, it)));
    match (of, value) {
        (FieldType::Enum(it), _) => {
            let constant = &it.constants[value.as_u64().unwrap_or_default() as usize];
            format!("{}.{}", it.name, names::constant(&it.name, &constant.name))
        }
        (FieldType::Text | FieldType::Name, Json::String(text)) => {
            format!("@\"{}\"", text.replace('"', "\"\""))
        }
        (_, Json::String(number)) => match (number.as_str(), of) {
            ("inf", _) => "float.PositiveInfinity".to_owned(),
            ("-inf", _) => "float.NegativeInfinity".to_owned(),
            ("NaN", _) => "float.NaN".to_owned(),
            (_, FieldType::Double) => number.clone(),
            _ => format!("{:?}f", number.parse::<f32>().unwrap_or_default()),
        },
        (FieldType::Points, Json::Array(points)) => {
            let points = list(points, &FieldType::Vector).join(", ");
            format!("new Vector2[] {{ {points} }}")
        }
        (FieldType::Vector, Json::Array(parts)) if parts.iter().all(|it| it == "0.0") => {
            "default".to_owned()
        }
        (_, Json::Array(parts)) => {
            let parts = list(parts, &FieldType::Float).join(", ");
            format!("new {}({parts})", type_name(of))
        }
        _ => value.to_string(),
    }
}
