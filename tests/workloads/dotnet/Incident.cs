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
        ["large"] = () => Heap.DiscardLarge(10),
        ["flood"] = () => Heap.DiscardLarge(1000),
        ["collect"] = GC.Collect,
        ["late"] = () => LateThread.Spinning(300, DiscardUntilCollected),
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

    static void DiscardUntilCollected()
    {
        for (int before = GC.CollectionCount(0); GC.CollectionCount(0) == before;)
            Heap.Discard(100);
    }
}
