using Godot;

namespace Ferrokit.Tests;

public partial class StructStateTest : WorldCase
{
    public void TestSnapshotsAndChecksumsHoldStructs()
    {
        KitEntity friend = World.Spawn([]), entity = World.Spawn([KitData.Of(Everything.Extreme with { Friend = friend }), KitData.Of(new Elite())]);
        var (snapshot, before, value) = (World.Snapshot(), World.Checksum(), entity.Get<Everything>());
        World.Query<Everything>().ForEach((ref Everything it) => it.Secret++);
        Check(World.Checksum() != before && World.Restore(snapshot));
        CheckEq((World.Checksum(), entity.Get<Everything>()), (before, value));

        KitWorld2D other = NewWorld();
        Check(other.Restore(KitSnapshot.FromBytes(snapshot.ToBytes())));
        KitEntity twin = other.FindByUuid(entity.Uuid)!;
        CheckEq((other.Checksum(), twin.Get<Everything>(), twin.HasComponent<Elite>()), (before, value, true));
    }

    public void TestSceneFilesAndSavesHoldStructs()
    {
        KitEntity friend = World.Spawn([]);
        var uuid = World.Spawn([KitData.Of(Everything.Extreme with { Friend = friend }), KitData.Of(new Elite())]).Uuid;
        void CheckLoaded(KitSaveResult result)
        {
            KitEntity loaded = World.FindByUuid(uuid)!;
            CheckEq((result.Message, loaded.HasComponent<Elite>()), ("", true));
            CheckEq(loaded.Get<Everything>(), Everything.Extreme with { Friend = World.FindByUuid(friend.Uuid) });
        }
        foreach (string path in new[] { "user://level.yaml", "user://level.json" })
        {
            CheckEq(World.SaveScene(path).Message, "");
            CheckLoaded(World.LoadScene(path));
        }
        CheckEq(Saves.Save("slot", World.ToData()).Message, "");
        CheckLoaded(World.FromData(Saves.Load<Godot.Collections.Dictionary>("slot").Data!));
    }

    public void TestHandWrittenFileNamesAStructThatTheGameHasNotUsedYet()
    {
        KitSaveResult Load(string component)
        {
            using (var file = FileAccess.Open("user://level.yaml", FileAccess.ModeFlags.Write))
            {
                file.StoreString($"ferrokit_scene: 1\nentities:\n  - name: a\n    components:\n      - {component}\n");
            }
            return World.LoadScene("user://level.yaml");
        }
        CheckEq(Load("OnlyInFiles: {max_speed: 7}").Message, "");
        Check(Load("OnlyInFiles: {max_speed: 256}").Message.Contains("max_speed"));
        CheckEq(World.FindByName("a")!.Get<OnlyInFiles>(), new OnlyInFiles { MaxSpeed = 7, Armour = 2 });
    }

    [KitData]
    private record struct OnlyInFiles()
    {
        public byte MaxSpeed;
        public int Armour = 2;
    }
}
