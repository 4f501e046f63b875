using System;
using System.Linq;
using System.Threading.Tasks;

namespace Ferrokit.Tests;

/// <summary>Nothing here runs the garbage collector.</summary>
public partial class UnnoticedTest : SaveCase
{
    public async Task TestEachFailedSaveThatIsDroppedWarnsOnce()
    {
        Subsystem.Save("a/sync", 1);
        Subsystem.Save("unfit", new Random());
        Subsystem.SaveWithPreview("a/preview", 1, 2);
        _ = Subsystem.SaveAsync("a/async", 1);
        _ = Subsystem.SaveAsync("unfit async", new Random());
        await Subsystem.SaveWithPreviewAsync("a/awaited", 1, 2);
        KitWorld2D.Create(this).SaveScene("user://scene.unknown");
        string[] warnings = await WarningsOfTheNextFrames();
        CheckEq(warnings.Length, 7);
        foreach (string slot in (string[])["a/sync", "unfit", "a/preview", "a/async", "unfit async", "a/awaited", "user://scene.unknown"])
        {
            Check(warnings.Any(warning => warning.Contains("a save failed unnoticed") && warning.Contains($"\"{slot}\"")), slot);
        }
    }

    public async Task TestFailureThatIsLookedAtLaterPrintsNothing()
    {
        KitSaveResult kept = Subsystem.Save("a/b", 1);
        Task<KitSaveResult> pending = Subsystem.SaveAsync("a/b", 1);
        Subsystem.Save("works", 1);
        Subsystem.Load<int>("missing");
        CheckEq(await WarningsOfTheNextFrames(), []);
        Check(!kept.Ok && (await pending).Message.Length > 0);
    }

    private async Task<string[]> WarningsOfTheNextFrames()
    {
        await Frames(200);
        return TakeErrors();
    }
}
