//! The save file that is one JSON or YAML document.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::file::check_format;
use super::{FORMAT_VERSION, Header, Need, Preview, known};
use crate::text::{self, Extent, Syntax};
use crate::{Error, Result, Step, Value, import};

const HEAD: &str = "ferrokit";
const DATA: &str = "data";
/// YAML that is cut off is mostly still YAML, so its last entry says that it is whole.
const END: &str = "end";

#[derive(Debug)]
pub(super) struct Plain {
    pub format: u16,
    pub syntax: Syntax,
    pub header: Header,
    pub preview: Preview,
    pub data: Option<Value>,
}

pub(super) fn encode(
    header: Header,
    preview: &Preview,
    data: &Value,
    syntax: Syntax,
) -> Result<Vec<u8>> {
    let mut head = vec![
        ("format", Value::Int(FORMAT_VERSION.into())),
        ("version", Value::Int(header.version)),
        ("time", Value::Float(header.time)),
    ];
    if preview.summary != Value::Nil {
        head.push(("summary", preview.summary.clone()));
    }
    if !preview.thumbnail.is_empty() {
        let thumbnail = BASE64_STANDARD.encode(&preview.thumbnail);
        head.push(("thumbnail", Value::String(thumbnail.into())));
    }
    let head = Value::record(head);
    let mut document = vec![(HEAD, &head), (DATA, data)];
    if syntax == Syntax::Yaml {
        document.push((END, &Value::Bool(true)));
    }
    text::write_document(&document, syntax).inspect(|file| known::remember_whole(file))
}

/// Whether a file that does not parse may be the game's own, and no damaged save.
pub(super) fn may_be_foreign(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(64)]);
    let has_head = start.contains(&format!("\"{HEAD}\"")) || start.contains(&format!("{HEAD}:"));
    !has_head && bytes.iter().any(|it| *it != 0 && !it.is_ascii_whitespace())
}

impl Plain {
    pub fn parse(bytes: &[u8], assumed: Syntax, need: Need) -> Result<Self> {
        let text = text::to_utf8(bytes)?;
        let text = text.as_ref();
        if text.trim().is_empty() {
            return Err(Error::corrupt("the file is empty"));
        }
        let syntax = match text.trim_start().as_bytes() {
            [b'{' | b'[', ..] => Syntax::Json,
            _ if text.lines().any(|line| line.starts_with("ferrokit:")) => Syntax::Yaml,
            _ => assumed,
        };
        let head_is_enough =
            need == Need::Preview || (need == Need::Verdict && known::is_whole(bytes));
        if head_is_enough && let Some(plain) = Self::parse_head(text, syntax) {
            return Ok(plain);
        }
        let (syntax, document) = parse_document(text, syntax, assumed)?;
        Self::from_document(document, syntax)
            .map_err(|error| text::place(error, bytes, syntax))
            .inspect(|_| known::remember_whole(bytes))
    }

    /// Reads the start of a file that ends as it was written. Any other is parsed whole.
    fn parse_head(text: &str, syntax: Syntax) -> Option<Self> {
        text.strip_suffix(ending(syntax))?;
        let mut start = text::parse(text, syntax, Extent::FirstEntry).ok()?;
        Self::from_head(start.take(HEAD)?, syntax).ok()
    }

    fn from_document(mut document: Value, syntax: Syntax) -> Result<Self> {
        let Some(head) = document.take(HEAD) else {
            if syntax == Syntax::Yaml && !matches!(document, Value::Dictionary(_)) {
                return Err(Error::corrupt("the file is no save"));
            }
            return Ok(Self {
                format: 0,
                syntax,
                header: Header::default(),
                preview: Preview::default(),
                data: Some(document),
            });
        };
        let mut plain = Self::from_head(head, syntax).map_err(inside(HEAD))?;
        check_entries(&document, &[HEAD, DATA, END])?;
        if syntax == Syntax::Yaml && document.get(END) != Some(&Value::Bool(true)) {
            let cause = "the file is cut off: its last line, \"end: true\", is missing";
            return Err(Error::corrupt(cause));
        }
        let data = document.take(DATA);
        let data = data.ok_or_else(|| Error::corrupt("the entry \"data\" is missing"))?;
        plain.data = Some(text::untag(data).map_err(inside(DATA))?);
        Ok(plain)
    }

    fn from_head(mut head: Value, syntax: Syntax) -> Result<Self> {
        let whole = |name| match head.get(name) {
            Some(Value::Int(number)) => Ok(*number),
            // Godot's own JSON class turns every number into a float.
            Some(Value::Float(number)) if number.fract() == 0.0 => Ok(*number as i64),
            _ => Err(inside(name)(Error::corrupt("expected a whole number"))),
        };
        let format = check_format(whole("format")?)?;
        check_entries(
            &head,
            &["format", "version", "time", "summary", "thumbnail"],
        )?;
        let header = Header {
            version: whole("version")?,
            time: match head.get("time") {
                Some(Value::Float(time)) => *time,
                _ => whole("time").unwrap_or(0) as f64,
            },
        };
        let summary = text::untag(head.take("summary").unwrap_or_default());
        let thumbnail = head.get("thumbnail").and_then(Value::as_str);
        let preview = Preview {
            summary: summary.map_err(inside("summary"))?,
            // A damaged picture is no reason to refuse a player's progress.
            thumbnail: BASE64_STANDARD
                .decode(thumbnail.unwrap_or_default())
                .unwrap_or_default(),
        };
        Ok(Self {
            format,
            syntax,
            header,
            preview,
            data: None,
        })
    }
}

/// The last characters of a file as it is written.
pub(super) fn ending(syntax: Syntax) -> &'static str {
    match syntax {
        Syntax::Json => "\n}\n",
        Syntax::Yaml => "\nend: true\n",
    }
}

fn parse_document(text: &str, syntax: Syntax, assumed: Syntax) -> Result<(Syntax, Value)> {
    let parse = |syntax| text::parse(text, syntax, Extent::Whole).map(|value| (syntax, value));
    parse(syntax).or_else(|error| match (syntax, assumed) {
        _ if error.kind() != crate::ErrorKind::Corrupt => Err(error),
        // YAML in flow style starts as JSON does.
        (Syntax::Json, Syntax::Yaml) => parse(Syntax::Yaml),
        (Syntax::Json, _) if !text.contains(HEAD) => {
            let data = import::parse_leniently(text);
            data.map(|data| (syntax, data)).ok_or(error)
        }
        _ => Err(error),
    })
}

/// Refuses an entry that a person has put at the wrong level, or twice, and that would be lost.
fn check_entries(dictionary: &Value, known: &[&str]) -> Result<()> {
    let Value::Dictionary(entries) = dictionary else {
        return Ok(());
    };
    for (index, (key, _)) in entries.iter().enumerate() {
        let cause = if !key.as_str().is_some_and(|key| known.contains(&key)) {
            "this entry belongs inside \"data\""
        } else if entries[..index].iter().any(|earlier| earlier.0 == *key) {
            "a key appears twice"
        } else {
            continue;
        };
        return Err(Error::corrupt(cause).within(Step::Key(key.clone())));
    }
    Ok(())
}

fn inside(name: &str) -> impl FnOnce(Error) -> Error {
    move |error| error.within(Step::key(name))
}
