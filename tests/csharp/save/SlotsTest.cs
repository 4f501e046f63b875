using System;
using System.Security.Cryptography;
using System.Text;
using System.Threading.Tasks;
using Godot;

namespace Ferrokit.Tests;

public partial class SlotsTest : SaveCase
{
    private static readonly Progress Sample = new(3, Vector2.One);

    public async Task TestAsyncCallsKeepTheirOrderAndTheDataOfTheCall()
    {
        int[] data = [1];
        Task<KitSaveResult> saving = Subsystem.SaveAsync("slot", data);
        data[0] = 2;
        Task<KitSaveResult<int[]>> loading = Subsystem.LoadAsync<int[]>("slot");
        Check((await Subsystem.DeleteAsync("slot")).Ok && (await saving).Ok && !Subsystem.Exists("slot"));
        CheckEq((await loading).Data, [1]);
        CheckEq((await Subsystem.LoadAsync<int[]>("slot")).Error, Error.FileNotFound);
        CheckEq((await Subsystem.SaveAsync("slot", typeof(int))).Error, Error.InvalidData);
    }

    public async Task TestMenuSeesThePreview()
    {
        (Subsystem.Version, Subsystem.ThumbnailSize, Subsystem.Extension, Subsystem.Compressed) = (4, 8, "sav", true);
        Check(Subsystem.SaveWithPreview("slot10", 1, Sample, Image.CreateEmpty(16, 16, false, Image.Format.Rgb8)).Ok);
        Check((await Subsystem.SaveWithPreviewAsync("slot2", 1, "text")).Ok);
        CheckEq(Subsystem.ListSlots(), ["slot2", "slot10"]);
        KitSlotInfo info = Subsystem.SlotInfo("slot10");
        CheckEq((info.Slot, info.Version, info.SummaryAs<Progress>(), info.ThumbnailTexture()?.GetWidth()), ("slot10", 4, Sample, 8));
        CheckEq(info.Size, FileAccess.GetFileAsBytes($"{Subsystem.Directory}/slot10.sav").Length);
        CheckNear((DateTimeOffset.UtcNow - info.Time).TotalMinutes, 0, 5);
        CheckEq(Subsystem.SlotInfo("slot2").SummaryAs<Progress>(), null);
        Check(Subsystem.Delete("slot2").Ok);
        CheckEq(Subsystem.SlotInfo("slot2").Error, Error.FileNotFound);
    }

    public void TestResultPrintsAsItsMessage()
    {
        var missing = Subsystem.Load<int>("slot");
        CheckEq($"{missing}", missing.Message);
        CheckEq($"{Subsystem.Save("slot", 1)}", "OK");
    }

    public void TestDamagedSaveLoadsFromItsBackup()
    {
        Subsystem.Save("slot", 1);
        Subsystem.Save("slot", 2);
        System.IO.File.WriteAllText(ProjectSettings.GlobalizePath(Subsystem.SlotPath("slot")), "");
        var loaded = Subsystem.Load<int>("slot");
        CheckEq((loaded.Ok, loaded.Data, loaded.Recovered), (true, 1, true));
    }

    public async Task TestFileThatDoesNotFitItsTypeOutlastsTheAutosaves()
    {
        Subsystem.SaveWithPreview("slot", Sample, "Harbor");
        CheckEq((await Subsystem.LoadAsync<int[]>("slot")).Error, Error.InvalidData);
        for (int autosave = 0; autosave < 3; autosave++)
        {
            Check(Subsystem.Save("slot", autosave).Ok);
        }

        KitSlotInfo kept = Subsystem.ListKept("slot")[0];
        CheckEq((kept.KeptReason, kept.SummaryAs<string>()), (KeptReason.Unloaded, "Harbor"));
        CheckEq(Subsystem.LoadKept<Progress>("slot", kept.KeptId).Data, Sample);
        CheckEq(Subsystem.LoadKept<int[]>("slot", kept.KeptId).Error, Error.InvalidData);
        Check(Subsystem.DeleteKept("slot", kept.KeptId).Ok);
        CheckEq(Subsystem.ListKept("slot").Length, 0);
        Check(Subsystem.KeepAside("slot").Ok);
        CheckEq(Subsystem.LoadKept<int>("slot", Subsystem.ListKept("slot")[0].KeptId).Data, 2);
    }

    public void TestWrongKeyKeepsTheFileAndAChangeOfKeyDoesNot()
    {
        Subsystem.Encryption = new AesEncryption(1);
        Check(Subsystem.Save("slot", 1).Ok);
        Subsystem.Encryption = new AesEncryption(2);
        Check(Subsystem.Save("slot", 2).Ok);
        CheckEq(Subsystem.ListKept("slot").Length, 0);
        Subsystem.Encryption = new AesEncryption(3);
        CheckEq(Subsystem.Load<int>("slot").Error, Error.Unauthorized);
        Check(Subsystem.Save("slot", 3).Ok);
        KitSlotInfo kept = Subsystem.ListKept("slot")[0];
        CheckEq((kept.KeptReason, kept.Error), (KeptReason.Locked, Error.Unauthorized));
        CheckEq(Subsystem.LoadKept<int>("slot", kept.KeptId, [new AesEncryption(2)]).Data, 2);
    }

    public void TestMigrationsRunOnDictionariesAndOnTypes()
    {
        Subsystem.Save("slot", new { Stage = 2 });
        Subsystem.Version = 3;
        Subsystem.AddMigration(1, (Godot.Collections.Dictionary old) => new { Level = old["Stage"].AsInt32() + 1 });
        Subsystem.AddMigration(2, (Progress old) => old with { Position = Vector2.One });
        CheckEq(Subsystem.Load<Progress>("slot").Data, Sample);
        Subsystem.AddMigration<Progress, Progress>(2, _ => throw new FormatException("boom"));
        CheckEq(Subsystem.Load<Progress>("slot").Error, Error.ScriptFailed);
        CheckError("boom");
    }

    public async Task TestSerializerAndCipherInCSharp()
    {
        (Subsystem.Serializer, Subsystem.Encryption) = (new TextSerializer(), new AesEncryption(1));
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Check(Subsystem.Serializer is TextSerializer && Subsystem.Encryption is AesEncryption);
        CheckEq(RoundTrip(Sample), Sample);
        CheckEq((await Subsystem.LoadAsync<Progress>("slot")).Data, Sample);
        CheckEq(Subsystem.Save("slot", "unwanted").Error, Error.ScriptFailed);
        CheckError("no strings");
        Subsystem.Encryption = new AesEncryption(2);
        CheckEq(Subsystem.Load<Progress>("slot").Error, Error.Unauthorized);
    }

    public void TestBuiltInCiphers()
    {
        Subsystem.Encryption = new KitNegationEncryption();
        CheckEq(RoundTrip(Sample), Sample);
        Subsystem.Native.Set("encryption", BuiltIn.New(nameof(KitPasswordEncryption)));
        var encryption = (KitPasswordEncryption)Subsystem.Encryption;
        encryption.Password = "one";
        CheckEq(RoundTrip(Sample), Sample);
        Subsystem.Encryption = new KitPasswordEncryption("two");
        CheckEq(Subsystem.Load<Progress>("slot").Error, Error.Unauthorized);
    }

    public void TestAutoloadKeepsItsSubsystems()
    {
        Saves.AddSubsystem("settings", Subsystem);
        Check(Saves.GetSubsystem("settings") == Subsystem && !Saves.IsBusy);
        Saves.DefaultSubsystem.JsonOptions = SaveContext.Default.Options;
        GC.Collect();
        Check(Saves.DefaultSubsystem.JsonOptions == SaveContext.Default.Options);
        Saves.DefaultSubsystem.JsonOptions = null;
        Saves.AddMigration(0, (int old) => old);
        Check(Saves.Save("slot", Sample).Ok);
        CheckEq(Saves.Load<Progress>("slot").Data, Sample);
        CheckThrows<KitException>(() => OnAnotherThread(() => Saves.Save("slot", 1)), "another thread");
    }

    public void TestLevelWithCSharpNodesIsRestored()
    {
        Node level = Add(new Node());
        var shell = new Shell { Name = "Shell" };
        level.AddChild(shell);
        var persist = KitPersist.Create(shell, "position", nameof(Shell.Damage));
        persist.AboutToCapture += () => shell.Damage = 7;
        persist.Restored += () => shell.Calls.Add("restored");
        var saved = RoundTrip((Level: Saves.Capture(level), Score: 5));
        (shell.Position, shell.Damage) = (Vector2.One, 0);
        KitSaveResult<string[]> restored = Saves.Restore(level, saved.Level);
        CheckEq((restored.Ok, restored.Data?.Length, shell.Position, shell.Damage, shell.Calls[^1]), (true, 0, Vector2.Zero, 7, "restored"));
    }

    public void TestRegisteredScriptClassIsSaved()
    {
        Subsystem.RegisterClass(GD.Load<Script>("res://csharp/save/Relic.cs"), "Relic");
        CheckEq(RoundTrip(new[] { new Relic { Charges = 4 } })[0].Charges, 4);
    }

    private sealed class TextSerializer : KitSaveSerializer
    {
        protected override byte[] Serialize(Variant data) =>
            data.VariantType == Variant.Type.String ? throw new FormatException("no strings") : Encoding.UTF8.GetBytes(GD.VarToStr(data));

        protected override Variant Deserialize(byte[] bytes) => GD.StrToVar(Encoding.UTF8.GetString(bytes));
    }

    private sealed class AesEncryption(byte key) : KitSaveEncryption
    {
        protected override byte[] Encrypt(byte[] bytes) => Cipher().EncryptCbc(bytes, new byte[16]);

        protected override byte[] Decrypt(byte[] bytes) => Cipher().DecryptCbc(bytes, new byte[16]);

        private Aes Cipher()
        {
            var aes = Aes.Create();
            aes.Key = SHA256.HashData([key]);
            return aes;
        }
    }
}
