//! The events, properties and methods of a wrapper.

use anyhow::{Context, Result, ensure};

use super::Wrapper;
use super::types::CsType;
use crate::codegen::declarations::{Method, Property, Type};
use crate::codegen::{docs, names};

impl Wrapper<'_> {
    /// Every member that is neither written by hand nor left out.
    pub(super) fn members(&self) -> Result<String> {
        let class = self.class;
        let signals = class.signals.iter().map(|it| (&it.name, self.event(it)));
        let properties = (class.properties.iter()).map(|it| (&it.name, self.property(it)));
        let methods = class.methods.iter().map(|it| (&it.name, self.method(it)));
        let members = signals
            .chain(properties)
            .chain(methods)
            .map(|(name, text)| {
                text.with_context(|| {
                    format!(
                        "could not write {}.{name}. Write it by hand, or see wrappers.toml",
                        class.name
                    )
                })
            });
        members.collect()
    }

    /// The statements that copy a result's properties from `native`.
    pub(super) fn copies(&self) -> Result<String> {
        let mut statements = String::new();
        for Property { name, r#type, .. } in &self.class.properties {
            let member = names::wrapper_member(name);
            if self.generates(name, &member) {
                let of = self.type_of(name, r#type, true)?;
                let value = of.read(&format!("native.Read(\"{name}\")"));
                statements += &format!("        {member} = {value};\n");
            }
        }
        Ok(statements)
    }

    fn generates(&self, name: &str, member: &str) -> bool {
        !name.starts_with('_')
            && !self.spelling.left_out.iter().any(|it| it == name)
            && !self.covered_by.is_some_and(|other| other.has(name))
            && !self.has_by_hand(member)
    }

    fn type_of(&self, path: &str, declared: &Type, may_be_null: bool) -> Result<CsType> {
        let spelled = self.spelling.types.get(path).map(String::as_str);
        CsType::new(declared, spelled, may_be_null)
    }

    fn event(&self, signal: &Method) -> Result<String> {
        let (name, member) = (&signal.name, names::wrapper_member(&signal.name));
        if !self.generates(name, &member) {
            return Ok(String::new());
        }
        let (mut types, mut received, mut passed) = (Vec::new(), Vec::new(), Vec::new());
        let mut converts = false;
        for parameter in &signal.parameters {
            let path = format!("{name}.{}", parameter.name);
            let of = self.type_of(&path, &parameter.r#type, false)?;
            let argument = names::parameter(&parameter.name);
            let (raw, value) = match of.is_wrapper() {
                true => ("GodotObject".to_owned(), format!("{of}.Of({argument})")),
                false => (of.to_string(), argument.clone()),
            };
            converts |= of.is_wrapper();
            types.push(of.to_string());
            received.push(format!("{raw} {argument}"));
            passed.push(value);
        }
        let handler = format!("Action<{}>", types.join(", ")).replace("<>", "");
        let (received, passed) = (received.join(", "), passed.join(", "));
        let callable = match converts {
            true => format!("({received}) => {{ if (CanRun(value)) value({passed}); }}"),
            false => "value".to_owned(),
        };
        let is_last = self.is_task() && name == "finished";
        let once = if is_last { ", once: true" } else { "" };
        let doc = doc(&signal.doc);
        Ok(format!(
            "{doc}    public event {handler} {member}
    {{
        add => Subscribe(EngineCalls.Name(\"{name}\"), value, Callable.From({callable}){once});
        remove => Unsubscribe(EngineCalls.Name(\"{name}\"), value);
    }}
"
        ))
    }

    fn property(&self, property: &Property) -> Result<String> {
        let (name, member) = (&property.name, names::wrapper_member(&property.name));
        if !self.generates(name, &member) {
            return Ok(String::new());
        }
        let of = self.type_of(name, &property.r#type, true)?;
        let (get, set) = (
            of.read(&format!("Live().Read(\"{name}\")")),
            of.write("value"),
        );
        let body = if self.spelling.is_result {
            format!("{{ get; private set; }}{}", of.initializer())
        } else if property.is_writable {
            format!("{{ get => {get}; set => Live().Write(\"{name}\", {set}); }}")
        } else {
            format!("=> {get};")
        };
        Ok(format!(
            "{}    public {of} {member} {body}\n",
            doc(&property.doc)
        ))
    }

    fn method(&self, method: &Method) -> Result<String> {
        let name = method.name.as_str();
        let accessed = name.strip_prefix("get_").or(name.strip_prefix("set_"));
        let is_accessor = (self.class.properties.iter()).any(|it| Some(&*it.name) == accessed);
        // A question without parameters is a property in C#, unless it makes an array.
        let is_question = method.parameters.is_empty()
            && !method.is_static
            && !method.returns.name.contains("Array")
            && (name.starts_with("is_") || name.starts_with("get_") || name.ends_with("count"));
        let member = match name {
            "wait" => "WaitAsync".to_owned(),
            _ if is_question => names::wrapper_member(name.trim_start_matches("get_")),
            _ => names::wrapper_member(name),
        };
        if is_accessor || !self.generates(name, &member) {
            return Ok(String::new());
        }
        ensure!(!self.spelling.is_result, "a result has no object to call");
        let doc = doc(&method.doc);
        if name == "wait" {
            let finished = self.class.signals.iter().find(|it| it.name == "finished");
            let outcome = finished.and_then(|it| it.parameters.first());
            let of = CsType::new(&outcome.context("it has no outcome")?.r#type, None, false)?;
            let body = format!("(await Outcome()).As<{of}>()");
            return Ok(format!(
                "{doc}    public async Task<{of}> {member}() => {body};\n"
            ));
        }
        let may_find_nothing = is_question || name.starts_with("find_");
        let returns = self.type_of(name, &method.returns, may_find_nothing)?;
        let overloads = self.overloads(method)?.into_iter();
        let overloads = overloads.map(|Overload { parameters, arguments }| {
            let (class, parameters) = (&self.class.name, parameters.join(", "));
            let arguments: String = arguments.iter().map(|it| format!(", {it}")).collect();
            if method.is_static {
                let call = format!("InvokeStatic(nameof({class}), \"{name}\", nameof({member}){arguments})");
                let body = returns.read_statically(&call);
                return format!("{doc}    public static {returns} {member}({parameters}) =>\n        {body};\n");
            }
            let body = returns.read(&format!("Live().Invoke(\"{name}\"{arguments})"));
            match is_question {
                true => format!("{doc}    public {returns} {member} => {body};\n"),
                false => format!("{doc}    public {returns} {member}({parameters}) =>\n        {body};\n"),
            }
        });
        Ok(overloads.collect())
    }

    /// One for each choice among the types that the method's parameters are spelled with.
    fn overloads(&self, method: &Method) -> Result<Vec<Overload>> {
        let mut overloads = vec![Overload::default()];
        for parameter in &method.parameters {
            let name = names::parameter(&parameter.name);
            let path = format!("{}.{}", method.name, parameter.name);
            let choices = match self.spelling.types.get(&path) {
                Some(spelled) => spelled.split(" | ").map(Some).collect(),
                None => vec![None],
            };
            let shorter = std::mem::take(&mut overloads);
            for choice in choices {
                let (spelled, default) = match choice.and_then(|it| it.split_once(" = ")) {
                    Some((spelled, default)) => (Some(spelled), Some(default)),
                    None => (choice, parameter.default.as_deref()),
                };
                let of = CsType::new(&parameter.r#type, spelled, default == Some("null"))?;
                let declaration = match default {
                    Some(default) => format!("{of} {name} = {}", of.constant(default)?),
                    None => format!("{of} {name}"),
                };
                overloads.extend(shorter.iter().cloned().map(|mut overload| {
                    overload.parameters.push(declaration.clone());
                    overload.arguments.push(of.pass(&name));
                    overload
                }));
            }
        }
        Ok(overloads)
    }
}

#[derive(Clone, Default)]
struct Overload {
    parameters: Vec<String>,
    /// What it passes to the engine for each.
    arguments: Vec<String>,
}

fn doc(help: &str) -> String {
    format!("\n{}", docs::xml(help, "    "))
}
