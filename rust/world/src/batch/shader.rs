//! Adapts a canvas shader to the instances of [`Content::Varied`](super::Content::Varied).
//!
//! On a MultiMesh, Godot gives a shader the mesh's `VERTEX` and `UV`, no `REGION_RECT`, and normals
//! that do not turn. The adapted shader first sets each of these to what it is on a `Sprite2D`, and
//! `INSTANCE_CUSTOM` to the sprite's `custom_data`. It ends with the flash.

use std::fmt::Write;
use std::ops::Range;

use super::MOST_PAGES;
use super::table::COLUMNS;

/// The uniform that takes the table.
pub const TABLE_UNIFORM: &str = "kit_table";

/// The uniforms that take a batch's pages after the first, which is `TEXTURE`.
pub const PAGE_UNIFORMS: [&str; MOST_PAGES - 1] = [
    "kit_page_1",
    "kit_page_2",
    "kit_page_3",
    "kit_page_4",
    "kit_page_5",
    "kit_page_6",
    "kit_page_7",
];

/// Godot's own limit.
const MOST_INCLUDE_DEPTH: usize = 25;

/// What the instances of a batch need.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Options {
    /// Set for several pages: their filter and their repeat mode, as the hints of a uniform.
    pub page_hints: Option<[&'static str; 2]>,
    /// Whether normals turn and flip along with each instance.
    pub has_normals: bool,
}

/// Gives the full path and the code of what the file at one path includes by another.
pub type Include<'a> = &'a mut dyn FnMut(&str, &str) -> Option<(String, String)>;

/// The code of a shader, with its includes and without its comments.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Source(String);

impl Source {
    /// That of a shader with nothing but these render modes.
    pub fn with_modes(modes: &str) -> Self {
        Self(format!("shader_type canvas_item;\nrender_mode {modes};\n"))
    }

    /// Reads the shader at `path`, unless it is one that cannot be adapted.
    pub fn read(path: &str, code: &str, include: Include) -> Option<Self> {
        let mut source = Self(String::new());
        source.append(path, code, include, &mut Vec::new(), 0)?;
        let mut functions = ["vertex", "fragment"].into_iter();
        let is_plain = source.header_end().is_some()
            && functions.all(|it| source.bodies(it).is_some())
            && !words(&source.0).any(|it| source.0[it].starts_with("kit_"));
        is_plain.then_some(source)
    }

    /// Whether it names this built-in.
    pub fn uses(&self, word: &str) -> bool {
        words(&self.0).any(|it| self.0[it] == *word)
    }

    /// The adapted code.
    pub fn adapt(&self, options: Options) -> String {
        let mut code = replace(&self.0, "INSTANCE_CUSTOM", "kit_custom");
        code = replace(&code, "REGION_RECT", "kit_region");
        let vertex = [self.vertex_start(), "kit_color = COLOR;\n".to_owned()];
        let fragment = [fragment_start(options), self.fragment_end(options)];
        for (function, [start, end]) in [("vertex", vertex), ("fragment", fragment)] {
            // The function may stand in a branch that the preprocessor drops.
            let mark = format!("KIT_HAS_{}", function.to_uppercase());
            let bodies = Self(code.clone()).bodies(function).unwrap_or_default();
            for body in bodies.into_iter().rev() {
                let own = match function {
                    "fragment" => replace(&code[body.clone()], "UV", "kit_uv"),
                    _ => code[body.clone()].to_owned(),
                };
                code.replace_range(body, &format!("\n#define {mark}\n{start}{own}\n{end}"));
            }
            code += &format!("\n#ifndef {mark}\nvoid {function}() {{\n{start}{end}}}\n#endif\n");
        }
        let header_end = Self(code.clone()).header_end().unwrap_or_default();
        code.insert_str(header_end, &declarations(options));
        code
    }

    fn vertex_start(&self) -> String {
        let (mask, shift) = (COLUMNS - 1, COLUMNS.ilog2());
        let to_world = match self.uses("world_vertex_coords") {
            true => "VERTEX = (MODEL_MATRIX * vec4(VERTEX, 0.0, 1.0)).xy;",
            false => "",
        };
        format!(
            "ivec4 kit_code = ivec4(INSTANCE_CUSTOM + 0.5);
            ivec2 kit_picture = ivec2((kit_code.x & {mask}) * 3, kit_code.y);
            ivec2 kit_effects = ivec2((kit_code.z & {mask}) * 3, kit_code.w);
            kit_page = (kit_code.x >> {shift}) | ((kit_code.z >> {shift}) << 2);
            vec4 kit_rect = texelFetch(kit_table, kit_picture, 0);
            kit_region = texelFetch(kit_table, kit_picture + ivec2(1, 0), 0);
            kit_limits = texelFetch(kit_table, kit_picture + ivec2(2, 0), 0);
            kit_flash = texelFetch(kit_table, kit_effects, 0);
            vec4 kit_custom = texelFetch(kit_table, kit_effects + ivec2(1, 0), 0);
            kit_basis = texelFetch(kit_table, kit_effects + ivec2(2, 0), 0);
            VERTEX = kit_rect.xy + kit_rect.zw * mix(1.0 - UV, UV, step(vec2(0.0), kit_region.zw));
            UV = kit_region.xy + abs(kit_region.zw) * UV;
            {to_world}\n"
        )
    }

    fn fragment_end(&self, options: Options) -> String {
        let mut code = "COLOR.rgb = mix(COLOR.rgb, kit_flash.rgb, kit_flash.a);\n".to_owned();
        if options.has_normals {
            code += "mat2 kit_turn = mat2(kit_basis.xy, kit_basis.zw);
                NORMAL.xy = kit_turn * NORMAL.xy;\n";
        }
        if options.has_normals && self.uses("NORMAL_MAP") {
            code += "vec2 kit_slope = kit_turn * ((NORMAL_MAP.xy - 0.5) * vec2(2.0, -2.0));
                NORMAL_MAP.xy = kit_slope * vec2(0.5, -0.5) + 0.5;\n";
        }
        code
    }

    fn append(
        &mut self,
        path: &str,
        code: &str,
        include: Include,
        included: &mut Vec<String>,
        depth: usize,
    ) -> Option<()> {
        for line in without_comments(code).lines() {
            let directive = line.trim().strip_prefix('#').map(str::trim_start);
            let Some(name) = directive.and_then(|it| it.strip_prefix("include")) else {
                self.0.extend([line, "\n"]);
                continue;
            };
            let name = name
                .split('"')
                .nth(1)
                .filter(|_| depth < MOST_INCLUDE_DEPTH);
            let (path, code) = include(path, name?)?;
            if !included.contains(&path) {
                included.push(path.clone());
                self.append(&path, &code, include, included, depth + 1)?;
            }
        }
        Some(())
    }

    /// The end of `shader_type canvas_item;`.
    fn header_end(&self) -> Option<usize> {
        let mut rest = words(&self.0).skip_while(|it| self.0[it.clone()] != *"shader_type");
        let kind = (rest.nth(1)).filter(|it| self.0[it.clone()] == *"canvas_item")?;
        Some(kind.end + self.0[kind.end..].find(';')? + 1)
    }

    /// What stands between the braces of each definition of a processor function. It gives nothing
    /// if a macro may hide one, or if its braces do not pair up.
    fn bodies(&self, function: &str) -> Option<Vec<Range<usize>>> {
        let code = &self.0;
        let mut bodies: Vec<Range<usize>> = Vec::new();
        for name in words(code).filter(|it| code[it.clone()] == *function) {
            let line = code[..name.start].rsplit('\n').next()?;
            if !code[name.end..].trim_start().starts_with('(') {
                continue;
            }
            let is_nested = bodies.last().is_some_and(|it| it.contains(&name.start));
            if is_nested || line.contains('#') || !code[..name.start].trim_end().ends_with("void") {
                return None;
            }
            let start = name.end + code[name.end..].find('{')? + 1;
            let mut depth = 1;
            let length = code[start..].bytes().position(|byte| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            })?;
            bodies.push(start..start + length);
        }
        Some(bodies)
    }
}

fn declarations(options: Options) -> String {
    let mut code = "
        uniform highp sampler2D kit_table : filter_nearest, repeat_disable;
        varying vec4 kit_color;
        varying flat int kit_page;
        varying flat highp vec4 kit_region;
        varying flat highp vec4 kit_limits;
        varying flat vec4 kit_flash;
        varying flat vec4 kit_basis;\n"
        .to_owned();
    if let Some([filter, repeat]) = options.page_hints {
        for name in PAGE_UNIFORMS {
            writeln!(
                code,
                "uniform sampler2D {name} : source_color, {filter}, {repeat};"
            )
            .ok();
        }
    }
    code
}

fn fragment_start(options: Options) -> String {
    let mut code = "vec2 kit_uv = clamp(UV, kit_limits.xy, kit_limits.zw);\n".to_owned();
    let pages = options.page_hints.iter().flat_map(|_| PAGE_UNIFORMS);
    for (index, name) in (1..).zip(pages) {
        let sample = format!("COLOR = kit_color * texture({name}, kit_uv);");
        write!(code, "if (kit_page == {index}) {{ {sample} }} else ").ok();
    }
    code += "{ COLOR = kit_color * texture(TEXTURE, kit_uv); }\n";
    if options.has_normals {
        code += "NORMAL.xy = (texture(NORMAL_TEXTURE, kit_uv).xy - 0.5) * vec2(2.0, -2.0);
            NORMAL.xy *= sign(kit_region.zw);
            NORMAL.z = sqrt(max(0.0, 1.0 - dot(NORMAL.xy, NORMAL.xy)));\n";
    }
    code
}

/// Where each name and number stands.
fn words(code: &str) -> impl Iterator<Item = Range<usize>> {
    let is_part = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let mut end = 0;
    let runs = (code.as_bytes()).chunk_by(move |a, b| is_part(a) == is_part(b));
    runs.filter_map(move |run| {
        end += run.len();
        is_part(&run[0]).then(|| end - run.len()..end)
    })
}

fn replace(code: &str, word: &str, by: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for found in words(code).filter(|it| code[it.clone()] == *word) {
        result.extend([&code[copied..found.start], by]);
        copied = found.end;
    }
    result + &code[copied..]
}

fn without_comments(mut code: &str) -> String {
    let mut result = String::new();
    while let Some(start) = code.find(['/', '"']) {
        result += &code[..start];
        code = &code[start..];
        let after = |opening: usize, closing: &str| {
            (code[opening..].find(closing)).map_or(code.len(), |it| opening + it + closing.len())
        };
        let (end, kept) = match code.as_bytes() {
            [b'/', b'/', ..] => (after(2, "\n"), "\n"),
            [b'/', b'*', ..] => (after(2, "*/"), " "),
            [b'"', ..] => (after(1, "\""), &code[..after(1, "\"")]),
            _ => (1, "/"),
        };
        result += kept;
        code = &code[end..];
    }
    result + code
}
