using System;
using System.Collections.Concurrent;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Threading;

/// <summary>The runtime's own GCStart events, which dotnet-trace would show.</summary>
sealed class GcEvents : EventListener
{
    public record Start(uint index, uint generation, uint reason, bool background);

    const EventKeywords GcKeyword = (EventKeywords)1;
    const uint BackgroundType = 1;

    readonly ConcurrentQueue<Start> starts = new();
    readonly int countAtFirst = GC.CollectionCount(0);

    protected override void OnEventSourceCreated(EventSource source)
    {
        if (source.Name == "Microsoft-Windows-DotNETRuntime")
            EnableEvents(source, EventLevel.Informational, GcKeyword);
    }

    protected override void OnEventWritten(EventWrittenEventArgs written)
    {
        uint Field(string name) => (uint)written.Payload![written.PayloadNames!.IndexOf(name)]!;

        if (written.EventName?.StartsWith("GCStart") == true)
            starts.Enqueue(new(Field("Count"), Field("Depth"), Field("Reason"),
                               Field("Type") == BackgroundType));
    }

    /// <summary>Events arrive a while after their collections, so this waits for them.</summary>
    public Start[] UpTo(int count)
    {
        while (countAtFirst + starts.Count < count)
            Thread.Sleep(5);
        return starts.OrderBy(start => start.index).ToArray();
    }
}
