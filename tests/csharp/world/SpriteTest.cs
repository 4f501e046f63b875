using System.Collections.Generic;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class SpriteTest : WorldCase
{
    [KitData]
    public struct Hull
    {
        public int Points;
        public bool IsBurning;
    }

    public void TestAnimationPlaysToItsEndAndItsSpriteIsPicked()
    {
        var frames = new SpriteFrames();
        frames.AddAnimation("die");
        frames.SetAnimationLoop("die", false);
        frames.SetAnimationSpeed("die", 10);
        frames.AddFrame("die", new PlaceholderTexture2D { Size = new Vector2(20, 20) });
        frames.AddFrame("die", new PlaceholderTexture2D { Size = new Vector2(40, 20) });
        KitEntity goblin = World.Spawn([new KitSprite2D { SpriteFrames = frames, CustomData = Colors.Red }]);
        var heard = new List<(KitEntity, string)>();
        World.SpriteAnimationFinished += (entity, name) => heard.Add((entity, name));

        var sprite = goblin.GetRequiredComponent<KitSprite2D>();
        sprite.Play("die");
        sprite.Flash(Colors.White, 0.1f);
        Check(World.Pick(new Vector2(15, 0)) is null);
        Step(12);
        Check(World.Pick(new Vector2(15, 0)) == goblin);
        Check(heard.Count == 1 && heard[0] == (goblin, "die"));
        CheckEq((sprite.Animation, sprite.Frame, sprite.Playing, sprite.CustomData), ("die", 1, false, Colors.Red));
        CheckThrows<KitException>(() => sprite.Play("fly"), "but is \"fly\"");
    }

    public async Task TestBarReadsAStructAndLabelKeepsItsText()
    {
        var bar = new KitProgressBar2D { Component = "Hull", ValueField = "points" };
        KitEntity ship = World.Spawn([KitData.Of(new Hull { Points = 3 }), bar, new KitLabel2D { Text = "[b]船" }]);
        await Frames(2);
        CheckEq(ship.GetRequiredComponent<KitLabel2D>().Text, "[b]船");
        ship.GetRequiredComponent<KitProgressBar2D>().ValueField = "is_burning";
        await Frames(2);
        CheckError("has no int or float named `is_burning`");
    }
}
