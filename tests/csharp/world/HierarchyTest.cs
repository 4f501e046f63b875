using System.Linq;
using Godot;

namespace Ferrokit.Tests;

public partial class HierarchyTest : WorldCase
{
    public void TestChildFollowsItsParentAndGoesWithIt()
    {
        KitEntity tank = Ball(Vector2.Zero, new Vector2(60, 0));
        KitEntity turret = tank.SpawnChild([new KitSprite2D()], new Vector2(0, -5));
        KitEntity flag = World.Spawn([], new Vector2(500, 500));
        flag.AttachTo(turret, new Vector2(2, 0));
        turret.Transform.LocalScale = new Vector2(2, 2);
        Step(10);
        Check(flag.Transform.Position.DistanceTo(new Vector2(14, -5)) < 0.01f);
        CheckEq(flag.Transform.LocalPosition, new Vector2(2, 0));
        CheckEq(tank.GetChildren(), [turret]);
        Check(flag.Parent == turret && tank.Parent is null);

        flag.Parent = null;
        tank.Despawn();
        Check(flag.IsAlive && !turret.IsAlive);
    }

    public void TestUnfitParentThrowsAndChangesNothing()
    {
        KitEntity parent = World.Spawn([]), child = parent.SpawnChild([]), dead = World.Spawn([]);
        dead.Despawn();
        foreach (KitEntity unfit in new[] { parent, child, dead, NewWorld().Spawn([]) })
        {
            CheckThrows<KitException>(() => parent.Parent = unfit);
            CheckThrows<KitException>(() => parent.AttachTo(unfit));
        }
        CheckThrows<KitException>(() => dead.SpawnChild([]));
        Check(parent.Parent is null && child.Parent == parent);
    }

    public void TestPrefabGivesItsChildren()
    {
        var turret = new KitPrefab(new KitTransform2D { Position = new Vector2(0, -5) });
        turret.Native.ResourceName = "turret";
        var tank = new KitPrefab { Children = [turret] };
        CheckEq(tank.Children.Single().Native, turret.Native);
        CheckEq(World.Spawn([tank], new Vector2(7, 7)).FindChild("turret")!.Transform.Position, new Vector2(7, 2));
    }

    public void TestLoopMayDisableAndSpawnChildrenWithoutLosingARow()
    {
        KitEntity[] entities = [.. Enumerable.Range(0, 6).Select(i => World.Spawn([KitData.Of(new Energy { Points = i })]))];
        KitQuery all = World.Query<Energy>();
        all.ForEach((KitEntity entity, ref Energy energy) =>
        {
            entity.Enabled = energy.Points % 2 == 0;
            entity.SpawnChild([KitData.Of(new Energy())], Vector2.One);
            energy.Points += 10;
        });
        CheckEq(entities.Select(static it => it.Get<Energy>().Points).ToArray(), [10, 11, 12, 13, 14, 15]);
        CheckEq((all.Count, all.WithDisabled().Count), (6, 12));
        KitEntity child = entities[1].GetChildren().Single();
        Check(child.Enabled && !child.IsEnabledInTree && child.Get<Energy>().Points == 3);
    }
}
