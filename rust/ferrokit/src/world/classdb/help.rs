//! Writes the editor's help for registered classes.

use std::sync::{Mutex, PoisonError};

use godot::classes::Os;
use godot::global::{type_string, var_to_str};
use godot::obj::{EngineEnum, Singleton};
use godot::sys::interface_fn;

use super::spec::{Body, Constant, Method, Property};
use super::{ClassSpec, Type};

/// The editor takes help later than the engine takes classes.
static PAGES: Mutex<Vec<String>> = Mutex::new(Vec::new());

pub(super) fn remember<T>(class: &ClassSpec<T>) {
    if Os::singleton().has_feature("editor") {
        PAGES
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(page(class));
    }
}

/// The XML of each class's help. An exported game has none.
pub fn help_pages() -> Vec<String> {
    PAGES.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Hands the pages to the editor.
pub(crate) fn load_help() {
    if !godot::init::is_editor_hint() {
        return;
    }
    for page in help_pages() {
        // SAFETY: the editor copies this many bytes of UTF-8.
        unsafe {
            interface_fn!(editor_help_load_xml_from_utf8_chars_and_len)(
                page.as_ptr().cast(),
                page.len() as i64,
            )
        };
    }
}

fn page<T>(class: &ClassSpec<T>) -> String {
    let text = prose(class.doc);
    let (brief, rest) = text.split_once('\n').unwrap_or((&text, ""));
    let documented = class
        .methods
        .iter()
        .filter(|it| !it.signature.doc.is_empty());
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<class name="{}" inherits="{}">
<brief_description>{brief}</brief_description>
<description>{rest}</description>
<methods>{}</methods>
<members>{}</members>
<constants>{}</constants>
</class>"#,
        class.name,
        class.parent,
        documented.map(method).collect::<String>(),
        class.properties.iter().map(member).collect::<String>(),
        class.constants.iter().map(constant).collect::<String>(),
    )
}

fn method<T>(method: &Method<T>) -> String {
    let signature = &method.signature;
    let qualifiers = if matches!(method.body, Body::Virtual) {
        r#" qualifiers="virtual""#
    } else {
        ""
    };
    let parameters = signature.parameters.iter().enumerate().map(|(index, it)| {
        let default = default_attribute(it.default.as_ref().map(|make| make()).as_ref());
        format!(
            r#"<param index="{index}" name="{}" {}{default} />"#,
            it.name,
            type_attributes(&it.of)
        )
    });
    format!(
        r#"<method name="{}"{qualifiers}><return {} />{}<description>{}</description></method>"#,
        signature.name,
        type_attributes(&signature.returns),
        parameters.collect::<String>(),
        prose(signature.doc),
    )
}

fn member(property: &Property) -> String {
    let name = property.name;
    let setter = if property.is_writable {
        format!("set_{name}")
    } else {
        String::new()
    };
    format!(
        r#"<member name="{name}" {} setter="{setter}" getter="get_{name}"{}>{}</member>"#,
        type_attributes(&property.of),
        default_attribute(property.export.as_ref().map(|(_, default)| default)),
        prose(property.doc),
    )
}

fn constant(
    Constant {
        enumeration,
        name,
        value,
        doc,
    }: &Constant,
) -> String {
    format!(
        r#"<constant name="{name}" value="{value}" enum="{enumeration}">{}</constant>"#,
        prose(doc)
    )
}

fn type_attributes(of: &Type) -> String {
    match of {
        Type::Void => r#"type="void""#.to_owned(),
        Type::Any => r#"type="Variant""#.to_owned(),
        Type::Builtin(builtin) => format!(r#"type="{}""#, type_string(builtin.ord().into())),
        Type::Object(class) => format!(r#"type="{class}""#),
        Type::Enum(name) => format!(r#"type="int" enum="{name}""#),
        Type::ArrayOf(class) => format!(r#"type="{class}[]""#),
    }
}

fn default_attribute(default: Option<&godot::builtin::Variant>) -> String {
    let default = default.filter(|it| !it.is_nil());
    default.map_or_else(String::new, |it| {
        format!(r#" default="{}""#, escape(&var_to_str(it).to_string()))
    })
}

/// A doc comment as Godot's markup: a paragraph a line, and `[code]` for backticks.
fn prose(doc: &str) -> String {
    let lines: Vec<&str> = doc.trim().lines().map(str::trim).collect();
    let paragraphs: Vec<String> = lines
        .split(|line| line.is_empty())
        .map(|lines| lines.join(" "))
        .collect();
    let text = escape(&paragraphs.join("\n"));
    let spans = text.split('`').enumerate();
    spans
        .map(|(index, span)| {
            if index % 2 == 1 {
                format!("[code]{span}[/code]")
            } else {
                span.to_owned()
            }
        })
        .collect()
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

#[cfg(test)]
mod tests {
    #[test]
    fn doc_comments_become_paragraphs_with_code_spans() {
        let doc = " Is `a < b`\n or not.\n\n See [Node].\n";
        assert_eq!(
            super::prose(doc),
            "Is [code]a &lt; b[/code] or not.\nSee [Node]."
        );
    }
}
