//! The C# class of a declared component.

use ferrokit_world::Class;
use ferrokit_world::declare::{Enumeration, Method, ValueType};

use super::types::{self, Fallback};
use super::{HEADER, INTEROP, class_version, names};

const INDENT: &str = "    ";

/// A game's classes are global, as they are in GDScript.
fn preamble(class: &'static Class) -> String {
    match class.is_built_in() {
        true => format!("{HEADER}using Godot;\n\nnamespace Ferrokit;\n"),
        false => format!("{HEADER}using Ferrokit;\nusing Godot;\n"),
    }
}

/// The enum of a field or a method of `class`.
pub(super) fn enumeration(of: &Enumeration, class: &'static Class) -> String {
    let constant = |(index, (_, doc)): (usize, &(&str, &str))| {
        format!(
            "{}    {},\n",
            names::doc(doc, INDENT),
            names::constant(of, index)
        )
    };
    let constants = Vec::from_iter(of.constants.iter().enumerate().map(constant)).join("\n");
    let (name, preamble) = (of.name, preamble(class));
    format!(
        "{preamble}
{}public enum {name}
{{
{constants}}}
",
        names::doc(of.doc, "")
    )
}

pub(super) fn class(class: &'static Class) -> String {
    let (name, doc, version) = (class.name, names::doc(class.doc, ""), class_version(class));
    let base = class.parent.map_or("KitNativeComponent", |it| it.name);
    let hides = if class.parent.is_some() { "new " } else { "" };
    let full_name = if class.is_built_in() {
        name.to_owned()
    } else {
        format!("global::{name}")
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
    let properties: String =
        (class.own_fields().map(|(index, _)| property(class, index))).collect();
    let methods: String = (class.methods.iter().enumerate())
        .map(|(index, it)| method(class, index, it))
        .collect();
    let columns: Vec<_> = (class
        .public_fields()
        .filter_map(|(index, _)| column(class, index)))
    .collect();
    let columns = columns.join("\n");
    let mut entry = format!(
        "internal static partial class DeclaredClasses
{{
    public static readonly Interop.DeclaredClass {name} = new(typeof({full_name}), {version:#018x}, {create});
}}"
    );
    if !class.is_built_in() {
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

fn property(class: &'static Class, index: usize) -> String {
    let field = &class.fields[index];
    let (of, name) = (
        types::of_field(class, index),
        names::member(class.name, field.name),
    );
    let get = types::unpack(field.value_type, &of, &format!("ReadField({index})"));
    let set = types::pack(field.value_type, "value");
    let doc = names::doc(field.doc, INDENT);
    format!(
        "\n{doc}    public {of} {name} {{ get => {get}; set => WriteField({index}, {set}); }}\n"
    )
}

fn column(class: &'static Class, index: usize) -> Option<String> {
    use ValueType::{Asset, Entity, Points, Text};

    let field = &class.fields[index];
    let (of, name) = (
        types::of_field(class, index),
        names::member(class.name, field.name),
    );
    let (doc, class) = (names::doc(field.doc, &INDENT.repeat(2)), class.name);
    let line = format!(
        "public static readonly KitField<{of}> {name} = new(DeclaredClasses.{class}, {index});"
    );
    (!matches!(field.value_type, Text | Points | Entity | Asset))
        .then(|| format!("{doc}        {line}\n"))
}

fn method(class: &'static Class, index: usize, method: &Method) -> String {
    let parameters = method.parameters.iter().map(|parameter| {
        let (of, name) = (
            types::of_value(parameter.value_type),
            names::parameter(parameter.name),
        );
        let fallback = parameter
            .default
            .as_ref()
            .map(|it| types::fallback(parameter.value_type, it));
        let (declaration, value) = match fallback {
            None => (format!("{of} {name}"), name),
            Some(Fallback::Constant(it)) => (format!("{of} {name} = {it}"), name),
            Some(Fallback::Expression(it)) => {
                (format!("{of}? {name} = null"), format!("{name} ?? {it}"))
            }
        };
        (declaration, types::pack(parameter.value_type, &value))
    });
    let (parameters, arguments): (Vec<_>, Vec<_>) = parameters.unzip();
    let (parameters, arguments) = (parameters.join(", "), arguments.join(", "));
    let call = format!(
        "InvokeMethod(DeclaredClasses.{}, {index}, [{arguments}])",
        class.name
    );
    let returns = method.returns.map_or("void".to_owned(), types::of_value);
    let body = method
        .returns
        .map_or(call.clone(), |of| types::unpack(of, &returns, &call));
    let (doc, name) = (
        names::doc(method.doc, INDENT),
        names::member(class.name, method.name),
    );
    format!("\n{doc}    public {returns} {name}({parameters}) =>\n        {body};\n")
}
