using System;
using System.Collections.Generic;
using System.Linq;
using System.Runtime;
using System.Runtime.InteropServices;
using System.Text.Json;
using System.Threading;

/// <summary>
/// Takes "COMMAND COUNT" lines, and answers each with the runtime's own account as a line of JSON.
/// </summary>
static class Driven
{
    static readonly Dictionary<string, Action<int>> commands = new() {
        ["churn"] = megabytes => Heap.Discard(megabytes << 10),
        ["keep"] = megabytes => Heap.Keep(megabytes << 10),
        ["turn"] = megabytes => Heap.Turn(megabytes << 10),
        ["large"] = Heap.DiscardLarge,
        ["collect"] = count => Repeat(count, GC.Collect),
        ["gen0"] = count => Repeat(count, () => GC.Collect(0)),
        ["gen1"] = count => Repeat(count, () => GC.Collect(1)),
        ["compact"] = _ => GC.Collect(2, GCCollectionMode.Forced, blocking: true, compacting: true),
        ["background"] = count => Repeat(count, CollectInBackground),
        ["background-stopped"] = _ => StopDuringBackgroundCollection(),
        ["suspend"] = count => Repeat(count, Suspend),
        ["nogc"] = EnterRegionWithoutGc,
        ["late"] = milliseconds => LateThread.Spinning(milliseconds, () => GC.Collect(0)),
        ["stick"] = _ => LateThread.Stuck(() => GC.Collect(0)),
        ["stick-other"] = _ => LateThread.Stuck(Suspend),
        ["workers"] = count => Repeat(count, StartWorker),
        ["listen"] = _ => events = new GcEvents(),
        ["felt"] = count => result = Felt.MedianGapNs(count),
        ["exit"] = Environment.Exit,
    };

    const int SigStop = 19;

    static GcEvents? events;
    static long result;

    static void Main()
    {
        // The first account loads and compiles what later ones need, and so allocates the most.
        Account();
        Console.WriteLine(Account());
        for (string? line; (line = Console.ReadLine()) != null;) {
            string[] words = line.Split(' ');

            commands[words[0]](int.Parse(words[1]));
            Console.WriteLine(Account());
        }
    }

    static void Repeat(int count, Action action)
    {
        for (int i = 0; i < count; i++)
            action();
    }

    /// <summary>Returns when it has ended. Young collections run meanwhile.</summary>
    static void CollectInBackground()
    {
        long before = LatestGen2();

        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        while (LatestGen2() == before) {
            GC.Collect(0);
            Thread.Sleep(2);
        }
    }

    static void StopDuringBackgroundCollection()
    {
        Marshal.PrelinkAll(typeof(Driven));
        GC.Collect(2, GCCollectionMode.Forced, blocking: false);
        raise(SigStop);
    }

    [DllImport("libc")]
    static extern int raise(int signal);

    static void Suspend() => GC.GetTotalAllocatedBytes(precise: true);

    static long LatestGen2() => Math.Max(GC.GetGCMemoryInfo(GCKind.Background).Index,
                                         GC.GetGCMemoryInfo(GCKind.FullBlocking).Index);

    static void EnterRegionWithoutGc(int megabytes)
    {
        if (GC.TryStartNoGCRegion((long)megabytes << 20, disallowFullBlockingGC: true))
            GC.EndNoGCRegion();
    }

    static void StartWorker()
    {
        new Thread(() => {
            for (;; Thread.Sleep(5)) {
                Heap.Discard(1000);
                Heap.DiscardLarge(1);
                Heap.CheckKept();
            }
        }) { IsBackground = true }.Start();
    }

    static object Describe(GCKind kind)
    {
        GCMemoryInfo info = GC.GetGCMemoryInfo(kind);
        GCGenerationInfo[] generations = info.GenerationInfo.ToArray();

        return new {
            index = info.Index,
            generation = info.Generation,
            before = generations.Select(gen => gen.SizeBeforeBytes - gen.FragmentationBeforeBytes),
            after = generations.Select(gen => gen.SizeAfterBytes - gen.FragmentationAfterBytes),
        };
    }

    static string Account() => JsonSerializer.Serialize(new {
        version = Environment.Version.ToString(),
        server = GCSettings.IsServerGC,
        count = GC.CollectionCount(0),
        counts = new[] { GC.CollectionCount(0), GC.CollectionCount(1), GC.CollectionCount(2) },
        pause_ns = GC.GetTotalPauseDuration().Ticks * 100,
        young = Describe(GCKind.Ephemeral),
        full = Describe(GCKind.FullBlocking),
        background = Describe(GCKind.Background),
        events = events?.UpTo(GC.CollectionCount(0)),
        result,
    });
}
