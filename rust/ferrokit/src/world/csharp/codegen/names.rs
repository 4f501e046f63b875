//! Names and help texts, as C# has them.

use ferrokit_world::declare::Enumeration;
use heck::{ToLowerCamelCase, ToPascalCase};

/// The members that every generated class has already.
const TAKEN: &str = "Entity Equals Fields From GetHashCode GetType Handle InvokeMethod IsTemplate \
                     Native ReadField ToString WriteField";

const KEYWORDS: &str = "abstract base bool byte case catch char checked class decimal default \
    delegate do double event explicit finally fixed float foreach goto implicit int interface \
    internal is lock long namespace new null object operator out override params private protected \
    public readonly sbyte sealed short sizeof stackalloc string switch this throw try typeof uint \
    ulong unchecked ushort using virtual void volatile";

/// The name of a field or a method. C# lets no member have its class's name.
pub(super) fn member(class: &str, name: &str) -> String {
    let name = name.to_pascal_case();
    match name == class || TAKEN.split(' ').any(|taken| taken == name) {
        true => name + "Value",
        false => name,
    }
}

pub(super) fn parameter(name: &str) -> String {
    let name = name.to_lower_camel_case();
    match KEYWORDS.split(' ').any(|keyword| keyword == name) {
        true => format!("@{name}"),
        false => name,
    }
}

/// `MOTION_MODE_FLOATING` of `MotionMode` is `Floating`.
pub(super) fn constant(of: &Enumeration, index: usize) -> String {
    let name = of.constants[index].0.to_pascal_case();
    let short = name.strip_prefix(of.name);
    let short = short.filter(|it| it.starts_with(|first: char| first.is_uppercase()));
    short.map_or(name.clone(), str::to_owned)
}

/// A doc comment for a help text, whose first paragraph is the summary.
pub(super) fn doc(text: &str, indent: &str) -> String {
    let lines: Vec<_> = text.trim().lines().map(str::trim).collect();
    let mut paragraphs = lines
        .split(|line| line.is_empty())
        .map(|it| markup(&it.join(" ")));
    let mut doc = format!(
        "{indent}/// <summary>{}</summary>\n",
        paragraphs.next().unwrap_or_default()
    );
    let remarks = Vec::from_iter(paragraphs).join(" ");
    if !remarks.is_empty() {
        doc += &format!("{indent}/// <remarks>{remarks}</remarks>\n");
    }
    doc
}

/// Turns `` `code` ``, `[Class]` and `[member Class.name]` into XML.
fn markup(text: &str) -> String {
    let text = text
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;");
    let text = between(&text, '`', '`', |code| {
        let is_name = code.chars().all(|it| it.is_ascii_lowercase() || it == '_');
        if is_name {
            code.to_lower_camel_case()
        } else {
            code.to_owned()
        }
    });
    between(&text, '[', ']', |link| match link.split_once(' ') {
        Some((_, target)) => match target.split_once('.') {
            Some((class, name)) => format!("{class}.{}", name.to_pascal_case()),
            None => target.to_pascal_case(),
        },
        None => link.to_owned(),
    })
}

fn between(mut text: &str, open: char, close: char, convert: impl Fn(&str) -> String) -> String {
    let mut result = String::new();
    while let Some((before, rest)) = text.split_once(open)
        && let Some((inner, after)) = rest.split_once(close)
    {
        result += &format!("{before}<c>{}</c>", convert(inner));
        text = after;
    }
    result + text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_csharp_refuses_are_changed() {
        assert_eq!(member("Health", "hit_points"), "HitPoints");
        assert_eq!(member("Health", "health"), "HealthValue");
        assert_eq!(member("Health", "entity"), "EntityValue");
        assert_eq!(parameter("event"), "@event");
    }

    #[test]
    fn help_text_becomes_xml() {
        let text =
            " Below [member KitJoint2D.auto_configure]\n if `test_only` < 1.\n\n A [Node].\n";
        let expected = "/// <summary>Below <c>KitJoint2D.AutoConfigure</c> if <c>testOnly</c> &lt; 1.\
                        </summary>\n/// <remarks>A <c>Node</c>.</remarks>\n";
        assert_eq!(doc(text, ""), expected);
    }
}
