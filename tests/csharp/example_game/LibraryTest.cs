using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class LibraryTest : TestCase
{
    public async Task TestGamesOwnRustClassRuns()
    {
        Node lighthouse = Add((Node)KitObject.Instantiate("Lighthouse"));
        lighthouse.Call("flash", 0.1);
        await Frames(13);
        CheckEq(lighthouse.Get("flashes").AsInt32(), 3);
    }
}
