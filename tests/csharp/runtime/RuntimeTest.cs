using Godot;

namespace Ferrokit.Tests;

public partial class RuntimeTest : TestCase
{
    public void TestOnlyTheMainThreadPassesTheCheck()
    {
        CheckEq(AllocatedBy(() => MainThread.Require("A.B")), 0);
        CheckThrows<KitException>(() => OnAnotherThread(() => MainThread.Require("A.B")), "A.B: called from another thread");
    }

    public void TestLibraryClassesCanBeMade()
    {
        CheckEq(Add((Node)KitObject.Instantiate("KitPool")).GetClass(), "KitPool");
        CheckThrows<KitException>(() => KitObject.Instantiate("KitNoSuchClass"), "library is not loaded");
    }
}
