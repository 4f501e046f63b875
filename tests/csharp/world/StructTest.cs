using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class StructTest : WorldCase
{
    private static GDScript Script => GD.Load<GDScript>("res://csharp/world/struct_partner.gd");

    public void TestGetAndSetCopy()
    {
        KitData template = KitData.Of(new Energy { Points = 9 });
        KitEntity entity = World.Spawn([template]), other = World.Spawn([template]);
        Energy energy = entity.Get<Energy>();
        energy.Points = 1;
        CheckEq((entity.Get<Energy>().Points, energy.RegenerationRate), (9, 0.5f));
        entity.Set(energy with { Points = 0 });
        CheckEq((entity.Get<Energy>().Points, other.Get<Energy>().Points, template.As<Energy>().Points), (0, 9, 9));
        CheckEq(AllocatedBy(() => entity.Set(entity.Get<Energy>() with { Points = 4 })), 0);
    }

    public void TestStructIsAddedFoundAndRemovedLikeAnyComponent()
    {
        KitEntity entity = World.Spawn([new KitMotion2D()]);
        KitQuery plain = World.Query<KitMotion2D>().Without<Elite>();
        Check(!entity.TryGet(out Energy _) && !entity.HasComponent<Energy>() && plain.Count == 1);
        CheckThrows<KitException>(() => entity.Get<Energy>(), "the entity has no Energy");
        CheckThrows<KitException>(() => entity.Set(new Energy()), "has no Energy");
        entity.Add(new Elite());
        entity.AddComponent(KitData.Of(new Energy()));
        CheckThrows<KitException>(() => entity.Add(new Energy { Points = 1 }), "Energy");
        Check(entity.TryGet(out Energy energy) && energy.Points == 3 && entity.HasComponent(typeof(Elite)) && plain.Count == 0);
        CheckEq(World.Query<Energy, Elite, KitMotion2D>().Entities(), [entity]);
        CheckEq(((KitForeignComponent)entity.GetComponent(typeof(Energy))!)["points"].AsInt32(), 3);
        Check(entity.RemoveComponent<Elite>() && !entity.RemoveComponent<Elite>() && plain.Count == 1);
        OnAnotherThread(() => CheckThrows<KitException>(() => entity.Get<Energy>(), "another thread"));
        entity.Despawn();
        CheckThrows<KitException>(() => entity.TryGet(out Energy _), "no longer alive");
    }

    public void TestGDScriptSeesEachFieldInSnakeCase()
    {
        KitEntity friend = World.Spawn([]), entity = World.Spawn([KitData.Of(Everything.Extreme with { Friend = friend })]);
        KitEntity copy = World.Spawn([KitData.Of(new Everything())]);
        (string Name, Variant Value)[] fields =
        [
            ("flag", true),
            ("long", long.MinValue),
            ("tiny", -128),
            ("double", 1e300),
            ("byte", 255),
            ("short", -32768),
            ("space", new Vector3(1, 2, 3.5f)),
            ("word", 65535),
            ("int", int.MaxValue),
            ("mask", uint.MaxValue),
            ("float", 0.1f),
            ("plane", new Vector2(float.PositiveInfinity, -4)),
            ("tile", new Vector2I(int.MinValue, 7)),
            ("tint", new Color(0.1f, 0.2f, 0.3f, 2)),
            ("level", 200),
            ("friend", friend),
            ("secret", -5),
        ];
        KitData template = new() { StructName = "Everything" };
        foreach (var (name, value) in fields)
        {
            CheckEq(Script.Call("read", entity, "Everything", name).Obj, value.Obj, name);
            Script.Call("write", copy, "Everything", name, value);
            template.Set(name, value);
            CheckEq(template.Get(name).Obj, value.Obj, name);
        }
        CheckEq(copy.Get<Everything>(), entity.Get<Everything>());
        CheckEq(template.As<Everything>(), entity.Get<Everything>());
    }

    public void TestValueThatDoesNotFitIsRefusedEverywhere()
    {
        KitData template = KitData.Of(Everything.Extreme);
        KitEntity entity = World.Spawn([template]);
        (string, Variant)[] unfit = [("byte", 256), ("tiny", -129), ("word", -1), ("int", 1L << 31), ("mask", -1), ("level", 256), ("float", 1e300), ("plane", "far")];
        foreach (var (name, value) in unfit)
        {
            Script.Call("write", entity, "Everything", name, value);
            CheckError(name);
            template.Set(name, value);
            CheckError("does not fit");
        }
        KitQuery query = World.Query<Everything>();
        CheckThrows<KitException>(() => query.Add(KitData.Field<Everything, byte>("Byte"), (byte)1), "`Byte`");
        Check(!query.Fill(typeof(Everything), nameof(Everything.Short), 40_000));
        CheckError("short");
        CheckEq((entity.Get<Everything>(), template.As<Everything>()), (Everything.Extreme, Everything.Extreme));
    }

    public void TestStructThatNoColumnCanHoldIsRefusedWithItsFix()
    {
        CheckThrows<KitException>(() => KitData.Of(new Vector2()), "Put [KitData] before it");
        CheckThrows<KitException>(() => World.Query<Wide>(), "Wide.Id: no column holds a UInt64");
        CheckThrows<KitException>(() => World.Query<Pointing>(), "Use a KitEntityRef");
        CheckThrows<KitException>(() => KitData.Of(new Twins()), "would be the column `hit_points`");
        CheckThrows<KitException>(() => World.Query<Scripted>(), "Script");
        CheckThrows<KitException>(() => World.Query<KitPinJoint2D>(), "another class");
        CheckThrows<KitException>(() => KitData.Field<Energy, float>(nameof(Energy.Points)), "no Single named Points");
        CheckThrows<KitException>(() => KitData.Of(new Elite()).As<Energy>(), "holds Elite, not Energy");
        CheckEq(World.EntityCount, 0);
    }

    public void TestEntityRefNeverReachesALaterEntity()
    {
        KitEntity source = World.Spawn([]), victim = World.Spawn([KitData.Of(new Venom(1, source))]);
        Check(victim.Get<Venom>().Source.Entity == source && victim.Get<Venom>().Source == source && default(KitEntityRef).Entity is null);
        KitWorld2D other = NewWorld();
        Check(victim.Get<Venom>().Source.In(other) is null && other.Restore(World.Snapshot()));
        KitEntity? seen = null;
        other.Query<Venom>().ForEach((ref Venom venom) => seen = venom.Source.Entity);
        Check(seen == other.FindByUuid(source.Uuid) && seen != source);
        CheckThrows<KitException>(() => victim.Set(new Venom(1, other.Spawn([]))), "`Source`");
        source.Despawn();
        World.Spawn([]);
        Check(victim.Get<Venom>().Source.In(World) is null);
        victim.Set(victim.Get<Venom>() with { Damage = 2 });
        CheckEq(victim.Get<Venom>().Damage, 2);
    }

    public void TestColumnsAreFilledAndAddedToWithoutALoop()
    {
        KitQuery query = World.SpawnBatch([KitData.Of(new Energy()), new KitMotion2D(), KitForeignComponent.Create(Script)], new Vector2[2]);
        var (points, rate) = (KitData.Field<Energy, int>(nameof(Energy.Points)), KitData.Field<Energy, float>(nameof(Energy.RegenerationRate)));
        query.Fill(points, 10);
        query.Write(rate, [2f, 4f]);
        query.Add(points, -1);
        query.AddField(points, rate, 2.5);
        CheckEq(query.Read(points).ToArray(), [14, 19]);
        Script.Call("double_points", World);
        Check(query.Add(typeof(Energy), nameof(Energy.Points), 1) && query.AddField(typeof(Energy), "Points", "RegenerationRate"));
        CheckEq(query.Entities().Select(entity => entity.Get<Energy>().Points).ToArray(), [31, 43]);

        query.Fill(KitMotion2D.Fields.Velocity, new Vector2(1, 2));
        Check(query.Add(typeof(KitMotion2D), nameof(KitMotion2D.Velocity), Vector2.One) && query.Fill(Script, "charge", 4.0));
        CheckEq(query.Read(KitMotion2D.Fields.Velocity).ToArray(), [new(2, 3), new(2, 3)]);
        CheckEq(query.Entities()[1].GetComponent(Script)!["charge"].AsDouble(), 4);
        CheckThrows<KitException>(() => query.AddField(KitTransform2D.Fields.Position, KitMotion2D.Fields.Velocity), "same component");
        CheckEq(AllocatedBy(() => query.AddField(points, rate)), 0);
    }

    public void TestPrefabOnDiskHoldsStructsAndALaterOneReplacesItsOwn()
    {
        var prefab = new KitPrefab(KitData.Of(Everything.Extreme), KitData.Of(new Energy { Points = 8 }));
        CheckEq(ResourceSaver.Save(prefab.Native, "user://prefab.tres"), Error.Ok);
        Check(FileAccess.GetFileAsString("user://prefab.tres").Contains("points = 8"));
        var loaded = KitPrefab.From(ResourceLoader.Load("user://prefab.tres", cacheMode: ResourceLoader.CacheMode.Ignore));
        KitEntity entity = World.Spawn([loaded, KitData.Of(new Energy { Points = 1 })]);
        CheckEq((entity.Get<Everything>(), entity.Get<Energy>().Points), (Everything.Extreme, 1));
        CheckEq(((KitData)((KitData)loaded.Components[1]).Duplicate()).As<Energy>().Points, 8);
        CheckEq(KitEntity2D.Create(World.Node, [], prefab: loaded).Entity!.Get<Energy>().Points, 8);
    }

    public void TestTemplateOfARenamedStructKeepsItsValuesUntilItsNameIsCorrected()
    {
        ResourceSaver.Save(KitData.Of(new Energy { Points = 8 }), "user://old.tres");
        string text = FileAccess.GetFileAsString("user://old.tres").Replace("\"Energy\"", "\"Vigour\"");
        using (var file = FileAccess.Open("user://old.tres", FileAccess.ModeFlags.Write))
        {
            file.StoreString(text);
        }
        var template = ResourceLoader.Load<KitData>("user://old.tres", cacheMode: ResourceLoader.CacheMode.Ignore);
        CheckThrows<KitException>(() => World.Spawn([template]), "no [KitData] struct named \"Vigour\"");
        ResourceSaver.Save(template, "user://again.tres");
        Check(FileAccess.GetFileAsString("user://again.tres").Contains("points = 8"));
        template.StructName = "Energy";
        CheckEq(World.Spawn([template]).Get<Energy>().Points, 8);
    }

    public void TestInspectorAndDebuggerShowEachField()
    {
        KitData template = KitData.Of(new Everything { Byte = 4 });
        var shown = template.GetPropertyList().Where(it => it["usage"].As<PropertyUsageFlags>().HasFlag(PropertyUsageFlags.Editor))
            .ToDictionary(it => (string)it["name"], it => (string)it["hint_string"]);
        CheckEq((shown["level"], shown["byte"], shown.ContainsKey("friend")), ("Low:0,High:200", "0,255,1,hide_slider", false));
        Check(template.PropertyCanRevert("byte") && template.PropertyGetRevert("byte").AsInt32() == 0);
        string[] rows = Script.Call("details", World, World.Spawn([KitData.Of(new Energy())])).AsStringArray();
        CheckEq(rows[^3..], ["Energy ", "points 3", "regeneration_rate 0.5"]);
    }

    public void TestEditorsToolsOfferAStructAndTellItFromAnother()
    {
        GDScript Tool(string name) => GD.Load<GDScript>($"res://addons/ferrokit/editor/{name}.gd");
        KitData Create(StringName type) => Tool("components").Call("create", type).As<KitData>();
        Check(Tool("components").Call("structs").AsGodotArray<StringName>().Contains("Energy"));
        CheckEq(Create("Energy").As<Energy>(), new Energy());
        string[] Warnings(params IKitComponent[] components) => Tool("warnings").Call("of", new KitPrefab(components)).AsStringArray();
        CheckEq(Warnings(Create("Energy"), Create("Elite")), []);
        CheckEq(Warnings(Create("Energy"), Create("Energy")), ["An entity can have only one Energy. Remove the others."]);
    }

    [KitData]
    private record struct Wide(ulong Id);

    [KitData]
    private record struct Pointing(KitEntity Target);

    [KitData]
    private record struct Twins(int HitPoints, int hitPoints);

    [KitData]
    private record struct Scripted(int Script);

    [KitData]
    private record struct KitPinJoint2D(int Level);
}
