#nullable enable
using System;

namespace Ferrokit;

/// <summary>Makes a struct a component whose values lie in the world's own columns.</summary>
/// <remarks>
/// Each field is a column, under its name in <c>snake_case</c>. A field can be a <c>bool</c>, <c>sbyte</c>, <c>byte</c>,
/// <c>short</c>, <c>ushort</c>, <c>int</c>, <c>uint</c>, <c>long</c>, <c>float</c> or <c>double</c>, an enum, a
/// <see cref="Godot.Vector2"/>, <see cref="Godot.Vector2I"/>, <see cref="Godot.Vector3"/> or <see cref="Godot.Color"/>, or a
/// <see cref="KitEntityRef"/>. Files and GDScript know the struct by its name without the namespace.
/// </remarks>
[AttributeUsage(AttributeTargets.Struct)]
public sealed class KitDataAttribute : Attribute;
