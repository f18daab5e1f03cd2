using System;
using System.Diagnostics;

/// <summary>
/// Times pauses as a program feels them: it allocates and reads the clock, and keeps the gaps in
/// which there was a collection.
/// </summary>
static class Felt
{
    public static long MedianGapNs(int count)
    {
        long[] gaps = new long[count];

        for (int taken = 0, seen = GC.CollectionCount(0); taken < count;) {
            long before = Stopwatch.GetTimestamp();

            Heap.Discard(1);

            long gap = Stopwatch.GetTimestamp() - before;

            if (GC.CollectionCount(0) != seen)
                gaps[taken++] = gap;
            seen = GC.CollectionCount(0);
        }
        Array.Sort(gaps);
        return gaps[count / 2] * 1_000_000_000 / Stopwatch.Frequency;
    }
}
