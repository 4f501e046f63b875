using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json;
using Godot;

namespace Ferrokit.Tests;

public partial class SaveRecordsBench : Benchmark
{
    /// <summary>
    /// A save and a load of 50,000 records of five fields, against System.Text.Json with a file that is written
    /// and read. The subsystem also flushes to the device and keeps a backup, and its JSON is indented.
    /// </summary>
    public void BenchRecords()
    {
        List<Row> rows = [.. Enumerable.Range(0, 50_000).Select(at => new Row(at, $"item {at}", at * 0.1f, true, new(at * 0.37f, at % 1000)))];
        var (path, options) = (ProjectSettings.GlobalizePath("user://baseline.json"), new JsonSerializerOptions { IncludeFields = true });
        foreach (var (format, serializer) in new (string, KitSaveSerializer?)[] { ("JSON", null), ("binary", new KitBinarySerializer()) })
        {
            var saves = new KitSaveSubsystem { Serializer = serializer };
            var save = BestOf(() => Check(saves.Save(format, rows).Ok), () => File.WriteAllBytes(path, JsonSerializer.SerializeToUtf8Bytes(rows, options)));
            var load = BestOf(() => Check(saves.Load<List<Row>>(format).Ok), () => JsonSerializer.Deserialize<List<Row>>(File.ReadAllBytes(path), options));
            ReportCost($"a {format} save and load of 50,000 C# records", save.Ours + load.Ours, save.Baseline + load.Baseline, 1.5);
            ReportFigure($"the {format} save alone", save.Ours);
            Check(saves.Load<List<Row>>(format).Data!.SequenceEqual(rows));
        }
    }

    private record Row(int Id, string Name, float Health, bool Alive, Vector2 At);
}
