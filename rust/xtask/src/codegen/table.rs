//! The C# side of the library's table of C functions.

use heck::{ToLowerCamelCase, ToPascalCase};

use super::HEADER;
use super::declarations::{Table, TableEntry};

pub fn file(table: &Table) -> String {
    let records: String = table.records.iter().map(record).collect();
    let functions: String = table.functions.iter().enumerate().map(function).collect();
    let version = table.version;
    format!(
        "{HEADER}#pragma warning disable CS0649
using System.Runtime.InteropServices;
using Godot;

namespace Ferrokit.Interop;
{records}
/// <summary>The library's functions. Each gives 0, or else <see cref=\"TakeRefusal\"/> has the reason.</summary>
internal static partial class Table
{{
    public const ulong Version = {version:#018x};
{functions}}}
"
    )
}

fn record(TableEntry { name, members }: &TableEntry) -> String {
    let field = |(name, of): &(String, _)| format!("    public {of} {};\n", name.to_pascal_case());
    let fields: String = members.iter().map(field).collect();
    format!(
        "\n[StructLayout(LayoutKind.Sequential)]\ninternal partial struct {name}\n{{\n{fields}}}\n"
    )
}

fn function((index, TableEntry { name, members }): (usize, &TableEntry)) -> String {
    let parameter = |(name, of): &(String, _)| format!("{of} {}", name.to_lower_camel_case());
    let parameters = Vec::from_iter(members.iter().map(parameter)).join(", ");
    let name = name.to_pascal_case();
    format!(
        "
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    public delegate uint {name}Function({parameters});
    public static readonly {name}Function {name} = Handshake.Bind<{name}Function>({index});
"
    )
}
