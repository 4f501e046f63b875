using System;
using System.Collections.Generic;
using System.Linq;
using System.Text.Json.Serialization;
using Godot;

namespace Ferrokit.Tests;

public partial class ValuesTest : SaveCase
{
    public void TestEveryValueComesBackThroughEverySerializer()
    {
        foreach (KitSaveSerializer serializer in (KitSaveSerializer[])[new KitJsonSerializer(), new KitYamlSerializer(), new KitBinarySerializer()])
        {
            Subsystem.Serializer = serializer;
            CheckSurvives((long.MinValue, ulong.MaxValue, 0.1m, decimal.MaxValue, 'x', true, DayOfWeek.Friday, (int?)null, (Vector2?)Vector2.Up));
            CheckSurvives(("存档 \"😀\"\n", "", Guid.NewGuid(), DateTime.UtcNow, TimeSpan.FromTicks(1), new StringName("a"), new NodePath("a/b:c"), new StringName("")));
            CheckSurvives((new Vector2(0.1f, float.PositiveInfinity), Vector2I.MaxValue, Vector3.Up, Vector3I.One, Vector4.One, Vector4I.One, Colors.Coral));
            CheckSurvives((new Rect2(1, 2, 3, 4), new Rect2I(1, 2, 3, 4), new Transform2D(1, Vector2.One), Transform3D.FlipX, Basis.FlipY));
            CheckSurvives((Quaternion.Identity, Plane.PlaneXY, new Aabb(Vector3.One, Vector3.Up), Projection.Identity));
            CheckSurvives(new Dictionary<Vector2I, Progress> { [new(1, 2)] = new(3, Vector2.Left, 0.1f) });
            CheckSurvives(new Dictionary<double, int> { [0.5] = 1, [2] = 2 });
            CheckSurvives<byte[][]>([[0, 255], []]);
            double[] doubles = [10, -0.0, 0.1 + 0.2, double.NaN, double.NegativeInfinity, double.Epsilon, double.MaxValue];
            CheckEq(RoundTrip(doubles).Select(Bits), doubles.Select(Bits));
        }
    }

    public void TestRandomNumbersKeepTheirBits()
    {
        var random = new Random(7);
        float[] floats = [7.038531e-26f, .. Enumerable.Range(0, 2000).Select(_ => BitConverter.Int32BitsToSingle((int)random.NextInt64()))];
        CheckSurvives(floats);
        CheckSurvives(Enumerable.Range(0, 2000).Select(_ => BitConverter.Int64BitsToDouble(random.NextInt64())).ToArray());
    }

    public void TestFieldsPrivateSettersAndDerivedTypesAreKept()
    {
        var hero = new Hero { Name = "Ada", Pet = new Dog { Tricks = 2 } };
        hero.Earn(5);
        hero.Bag.Add("key");
        Hero loaded = RoundTrip(hero);
        CheckEq((loaded.Name, loaded.Gold, (loaded.Pet as Dog)?.Tricks), ("Ada", 5, 2));
        CheckEq(loaded.Bag, ["bread", "key"]);
    }

    public void TestGDScriptSeesGodotsOwnTypes()
    {
        Subsystem.Save("slot", new Progress(3, new Vector2(8, 2), 10));
        var expected = new Godot.Collections.Dictionary { ["Level"] = 3, ["Position"] = new Vector2(8, 2), ["Health"] = 10.0 };
        CheckEq(GD.VarToBytes(Subsystem.Load<Variant>("slot").Data), GD.VarToBytes(expected));
    }

    public void TestGDScriptsDataLoadsIntoCSharpTypes()
    {
        Subsystem.Save("slot", GD.StrToVar("{1: PackedInt32Array(4, 5), 2: Array[float]([6.0])}"));
        var loaded = Subsystem.Load<Dictionary<int, List<int>>>("slot");
        CheckEq(loaded.Data![1].Concat(loaded.Data[2]), [4, 5, 6]);
    }

    public void TestVariantsInsideAnObjectKeepTheirTypes()
    {
        Variant inner = GD.StrToVar("{1: Array[int]([1]), \"1\": 2.0, &\"n\": [&\"x\", {}], true: PackedStringArray(\"a\")}");
        Variant[] values = [inner, 3.0, new StringName("n"), "s", default];
        var (dictionary, variants) = RoundTrip((inner.AsGodotDictionary(), values));
        CheckEq(GD.VarToStr(dictionary), GD.VarToStr(inner));
        CheckEq(variants.Select(GD.VarToStr), values.Select(GD.VarToStr));
        CheckSurvives(new Dictionary<string, object> { ["a"] = 1L, ["b"] = 2.0, ["c"] = Vector2.One, ["d"] = "e" });
    }

    public void TestResourceIsSavedByItsPath()
    {
        var theme = GD.Load<Theme>("res://addons/ferrokit/loading/loading_theme.tres");
        CheckEq(RoundTrip(new List<Theme?> { theme, null }), [theme, null]);
        CheckEq(Subsystem.Load<List<Gradient>>("slot").Error, Error.InvalidData);
    }

    public void TestSourceGeneratedContextIsUsed()
    {
        var progress = new Progress(3, Vector2.One, 0.5f);
        Check(Subsystem.Save("slot", progress, SaveContext.Default.Progress).Ok);
        Check(FileAccess.GetFileAsString(Subsystem.SlotPath("slot")).Contains("\"level\""));
        CheckEq(Subsystem.Load("slot", SaveContext.Default.Progress).Data, progress);
        Subsystem.JsonOptions = SaveContext.Default.Options;
        CheckEq(Subsystem.Load<Progress>("slot").Data, progress);
        CheckSurvives(new Dictionary<Vector2I, Color> { [Vector2I.One] = Colors.Red });
        Check(Subsystem.Save("slot", new Hero()).Message.Contains("Hero"), "a type outside the context fails");
    }

    public void TestUnfitDataFailsAndLeavesTheEarlierSave()
    {
        RoundTrip(new Progress(1, Vector2.One));
        var (cycle, freed) = (new List<object>(), new Node());
        cycle.Add(cycle);
        freed.Free();
        foreach (object bad in (object[])[cycle, new Action(() => { }), "a\0b", freed, this, new Callable(this, "free")])
        {
            CheckEq(Subsystem.Save("slot", new[] { bad }).Error, Error.InvalidData, bad.GetType().Name);
        }
        CheckEq(Subsystem.Load<Progress>("slot").Data?.Level, 1);
        var misfit = Subsystem.Load<Dictionary<string, int>>("slot");
        CheckEq((misfit.Ok, misfit.Error, misfit.Data, misfit.Message.Contains("$.Position")), (false, Error.InvalidData, null, true));
    }

    private static long Bits(double value) => double.IsNaN(value) ? 0 : BitConverter.DoubleToInt64Bits(value);

    private void CheckSurvives<T>(T data) => CheckEq(RoundTrip(data), data);

    private sealed class Hero
    {
        public string Name = "";

        public int Gold { get; private set; }

        public List<string> Bag { get; } = ["bread"];

        public Pet? Pet { get; set; }

        public void Earn(int gold) => Gold += gold;
    }

    [JsonDerivedType(typeof(Dog), "dog")]
    private class Pet;

    private sealed class Dog : Pet
    {
        public int Tricks { get; set; }
    }
}
