//! The static class of each autoload, which passes every call on to the autoload's node.

use super::source::{Member, Sources};
use super::spelling::{Spelling, Spellings};
use super::{Files, HEADER, names};

pub fn files(spellings: &Spellings, sources: &Sources) -> Files {
    let autoloads = spellings.classes.iter().filter_map(|(class, spelling)| {
        let name = spelling.autoload.as_ref()?;
        Some((format!("{name}.cs"), file(name, class, spelling, sources)))
    });
    autoloads.collect()
}

fn file(name: &str, class: &str, spelling: &Spelling, sources: &Sources) -> String {
    let mut targets = vec![(class, "Instance".to_owned())];
    if let Some(forward) = &spelling.forwards {
        targets.push((&forward.class, names::wrapper_member(&forward.property)));
    }
    let (mut usings, mut members) = (Vec::new(), String::new());
    for (owner, target) in targets {
        let Some(source) = sources.get(owner) else {
            continue;
        };
        usings.extend(source.usings.iter().map(|line| line.trim_end_matches(';')));
        for member in &source.members {
            let first_word = member.signature.split(' ').next().unwrap_or_default();
            let is_plain =
                !matches!(first_word, "static" | "event" | "new") && member.name != owner;
            if is_plain && (owner == class || member.parameters.is_some()) {
                members += &forwarded(member, owner, &target);
            }
        }
    }
    usings.sort();
    usings.dedup();
    let usings: String = usings.iter().map(|line| format!("{line};\n")).collect();
    format!(
        "{HEADER}{usings}
namespace Ferrokit;

/// <inheritdoc cref=\"{class}\"/>
public static partial class {name}
{{
    private static readonly Autoload<{class}> Autoload = new(nameof({name}), {class}.Of);

    /// <summary>The autoload itself.</summary>
    public static {class} Instance => Autoload.Get();
{members}}}
"
    )
}

fn forwarded(member: &Member, owner: &str, target: &str) -> String {
    let (name, generics) = (&member.name, &member.generics);
    let (reference, body) = match &member.parameters {
        None if member.has_setter => (
            name.clone(),
            format!("{{ get => {target}.{name}; set => {target}.{name} = value; }}"),
        ),
        None => (name.clone(), format!("=> {target}.{name};")),
        Some(parameters) => {
            let types = parameters.iter().map(|it| it.r#type.replace("params ", ""));
            let arguments = parameters
                .iter()
                .map(|it| match it.r#type.starts_with("out ") {
                    true => format!("out {}", it.name),
                    false => it.name.clone(),
                });
            let types = Vec::from_iter(types).join(", ").replace('?', "");
            let arguments = Vec::from_iter(arguments).join(", ");
            (
                format!("{name}{generics}({types})"),
                format!("=>\n        {target}.{name}{generics}({arguments});"),
            )
        }
    };
    let reference = reference.replace('<', "{").replace('>', "}");
    let signature = member.signature.trim_start_matches("async ");
    format!(
        "\n    /// <inheritdoc cref=\"{owner}.{reference}\"/>\n    public static {signature} {body}\n"
    )
}
