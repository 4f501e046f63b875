//! Turns help texts into C#'s XML docs.

use heck::{ToLowerCamelCase, ToPascalCase};

use super::names::wrapper_member;

/// The doc comment for a help text, whose first paragraph is the summary. A component's text is
/// Markdown, and any other class's is Godot's markup. Examples are left out, since they are GDScript.
pub fn xml(help: &str, indent: &str) -> String {
    let help = replace_spans(help, "[codeblock", "[/codeblock]", |_| String::new());
    let help = replace_spans(&help, "```", "```", |_| String::new());
    let help = (help.replace("[br]", "\n\n").replace("[code]", "`")).replace("[/code]", "`");
    let lines: Vec<_> = help.lines().map(str::trim).collect();
    let paragraphs = lines.split(|line| line.is_empty());
    let mut paragraphs = (paragraphs.filter(|it| !it.is_empty())).map(|it| markup(&it.join(" ")));
    let summary = paragraphs.next().unwrap_or_default();
    let mut doc = format!("{indent}/// <summary>{summary}</summary>\n");
    let remarks = Vec::from_iter(paragraphs).join(" ");
    if !remarks.is_empty() {
        doc += &format!("{indent}/// <remarks>{remarks}</remarks>\n");
    }
    doc
}

/// Turns `` `code` ``, `[Class]` and `[member Class.name]` into XML.
fn markup(text: &str) -> String {
    let text = (text.replace('&', "&amp;").replace('<', "&lt;")).replace('>', "&gt;");
    let part = |(index, part): (usize, &str)| match index % 2 {
        0 => replace_spans(part, "[", "]", |it| format!("<c>{}</c>", link(it))),
        _ => format!("<c>{}</c>", code(part)),
    };
    text.split('`').enumerate().map(part).collect()
}

fn link(link: &str) -> String {
    match link.split_once(' ') {
        Some((_, target)) => member(target),
        None => link.to_owned(),
    }
}

fn member(path: &str) -> String {
    match path.split_once('.') {
        Some((class, name)) => format!("{class}.{}", wrapper_member(name)),
        None => wrapper_member(path),
    }
}

/// Spells a name as C# does. Any other code stays as it is.
fn code(code: &str) -> String {
    let is_name = |name: &str| name.chars().all(|it| it.is_ascii_lowercase() || it == '_');
    let bare = code.trim_end_matches("()");
    match code.split_once('.') {
        _ if bare.starts_with("_on_") && is_name(bare) => bare.to_pascal_case(),
        _ if bare.starts_with('_') && is_name(bare) => format!("_{}", bare.to_pascal_case()),
        _ if is_name(code) => code.to_lower_camel_case(),
        _ if code.starts_with("ERR_") => format!("Error.{}", code[4..].to_pascal_case()),
        Some((class, name)) if class.starts_with(char::is_uppercase) && is_name(name) => {
            member(code)
        }
        _ => code.to_owned(),
    }
}

fn replace_spans(mut text: &str, open: &str, close: &str, with: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once(open)
        && let Some((inner, after)) = rest.split_once(close)
    {
        result = result + before + &with(inner);
        text = after;
    }
    result + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_becomes_xml() {
        let text =
            " Below [member KitJoint2D.auto_configure]\n if `test_only` < 1.\n\n A [Node].\n";
        let expected = "/// <summary>Below <c>KitJoint2D.AutoConfigure</c> if <c>testOnly</c> &lt; 1.\
                        </summary>\n/// <remarks>A <c>Node</c>.</remarks>\n";
        assert_eq!(xml(text, ""), expected);
    }

    #[test]
    fn godots_markup_loses_its_examples_and_gets_the_names_of_csharp() {
        let text = "After [code]_ready[/code].[br][br][codeblock lang=gdscript]a[0][/codeblock][br]\
                    [code]_on_pool_acquire()[/code] gives [code]ERR_BUSY[/code] or [code][1][/code].";
        let expected = "/// <summary>After <c>_Ready</c>.</summary>\n/// <remarks>\
                        <c>OnPoolAcquire</c> gives <c>Error.Busy</c> or <c>[1]</c>.</remarks>\n";
        assert_eq!(xml(text, ""), expected);
    }
}
