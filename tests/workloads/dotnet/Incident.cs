using System;
using System.Collections.Generic;
using System.Threading;

/// <summary>
/// Usage: Incident SCENARIO LIVE_MB. Holds that much, prints "ready", and from the first line of
/// input on does what the scenario says.
/// </summary>
static class Incident
{
    static readonly Dictionary<string, Action> scenarios = new() {
        ["calm"] = () => Heap.Discard(500),
        ["steady"] = () => Heap.Turn(200),
        ["large"] = Heap.DiscardLarge,
        ["collect"] = GC.Collect,
        ["leak"] = () => Heap.Keep(200),
        ["late"] = CollectWithLateThread,
    };

    static void Main(string[] arguments)
    {
        Heap.Keep(int.Parse(arguments[1]) << 10);
        GC.Collect();
        GC.Collect();
        Console.WriteLine("ready");
        Console.ReadLine();
        for (Action step = scenarios[arguments[0]];; Thread.Sleep(5))
            step();
    }

    static void CollectWithLateThread()
    {
        using var release = new ManualResetEventSlim();
        Thread late = LateThread.Start(300, release);

        for (int before = GC.CollectionCount(0); GC.CollectionCount(0) == before;)
            Heap.Discard(100);
        release.Set();
        late.Join();
    }
}
