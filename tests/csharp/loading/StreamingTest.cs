using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class StreamingTest : TestCase
{
    private const string Chunk = "user://chunk_0_0.tscn";

    protected override void BeforeEach()
    {
        var root = new Node2D();
        var props = KitGradual.Create(root).Node;
        var shell = new Shell { Name = "Shell" };
        props.AddChild(shell);
        var marker = KitPersist.Create(shell);
        marker.Properties = ["position", "Damage"];
        (props.Name, props.Owner, shell.Owner, marker.Node.Owner) = ("Props", root, root, root);
        using var scene = new PackedScene();
        scene.Pack(root);
        root.Free();
        ResourceSaver.Save(scene, Chunk);
    }

    public async Task TestAddedSceneIsTypedAndCanBeRemoved()
    {
        Scenes.FadeDuration = 0.1;
        Node2D root = (await Scenes.Add<Node2D>(Chunk, this))!;
        CheckEq((root.Modulate.A, root.GetNode<Shell>("Props/Shell").Damage), (0, 1));
        Check(KitGradual.From(root.GetNode("Props")).IsFinished);
        KitLoadTask<Node> removal = Scenes.Remove(root);
        CheckEq((await removal, removal.Status, GetChildCount()), (null, LoadStatus.Loaded, 0));
        Scenes.FadeDuration = 0;

        KitLoadTask<Node3D> misfit = Scenes.Add<Node3D>(Chunk, this);
        CheckEq((await misfit, misfit.Message), (null, $"{Chunk} is a Node2D, not a Node3D."));
    }

    public async Task TestStreamedNodesAndEntitiesComeBackThroughASave()
    {
        var world = KitWorld2D.Create(this);
        var streamer = KitStreamer.Create(this);
        var cells = new List<Vector2I>();
        KitEntity hero = world.Spawn([], new Vector2(10, 10));
        (streamer.ScenePattern, streamer.TargetEntity) = ("user://chunk_{x}_{y}.tscn", hero);
        streamer.ChunkLoaded += (cell, _) => cells.Add(cell);
        await streamer.WaitAsync();
        streamer.GetChunk(Vector2I.Zero)!.GetNode<Shell>("Props/Shell").Damage = 8;
        KitEntity rock = world.Spawn([new KitSprite2D()], new Vector2(20, 20));

        hero.Transform.Position = new Vector2(9000, 0);
        await streamer.WaitAsync();
        CheckEq((streamer.GetChunk(Vector2I.Zero), rock.IsAlive, streamer.GetCell(hero.Transform.Position)), (null, false, new Vector2I(8, 0)));
        Check(Saves.Save("streamed", streamer.ToData()).Ok);
        Check(streamer.FromData(Saves.Load<Godot.Collections.Dictionary>("streamed").Data!).Ok);
        hero.Transform.Position = Vector2.One;
        await streamer.WaitAsync();
        CheckEq((streamer.GetChunk(Vector2I.Zero)!.GetNode<Shell>("Props/Shell").Damage, world.EntityCount), (8, 2));
        CheckEq(cells, [Vector2I.Zero, Vector2I.Zero]);
    }
}
