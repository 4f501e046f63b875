#nullable enable
using System;

namespace Ferrokit;

/// <summary>
/// Shows GDScript and the debugger a member of a <see cref="KitComponent"/> that is a <see cref="KitEntity"/>,
/// or an array or <c>List</c> of them. Godot's <c>[Export]</c> does not take those types.
/// </summary>
[AttributeUsage(AttributeTargets.Field | AttributeTargets.Property)]
public sealed class ExportEntityAttribute : Attribute;
