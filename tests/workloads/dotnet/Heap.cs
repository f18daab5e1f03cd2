using System;
using System.Collections.Generic;

/// <summary>The ways in which the workloads use their heap.</summary>
static class Heap
{
    /// <summary>64 bytes with its header. Long lists of them take the collector a while.</summary>
    sealed class Node
    {
        public Node? Next;
        public long Depth;
        public Guid Id, OtherId;
    }

    const int NodesInAKilobyte = 16;
    const int ArrayHeaderBytes = 24;

    static readonly List<Node> kept = new();
    static int oldest;
    static volatile byte[]? garbage;

    public static void Keep(int kilobytes)
    {
        for (int i = 0; i < kilobytes; i++)
            kept.Add(NewList());
    }

    /// <summary>Replaces the oldest that is kept, so that young collections have work.</summary>
    public static void Turn(int kilobytes)
    {
        for (int i = 0; i < kilobytes; i++, oldest = (oldest + 1) % kept.Count) {
            kept[oldest] = NewList();
            Discard(4);
        }
    }

    public static void Discard(int kilobytes)
    {
        for (int i = 0; i < kilobytes; i++)
            garbage = new byte[1024 - ArrayHeaderBytes];
    }

    /// <summary>An object of 85,000 bytes or more goes to the large object heap.</summary>
    public static void DiscardLarge(int megabytes)
    {
        for (int i = 0; i < megabytes; i++)
            garbage = new byte[1 << 20];
    }

    /// <summary>Ends the program if one of the kept lists has been damaged.</summary>
    public static void CheckKept()
    {
        long depth = NodesInAKilobyte;

        for (Node? node = kept[Random.Shared.Next(kept.Count)]; node != null; node = node.Next)
            if (node.Depth != --depth || node.Id != node.OtherId)
                Environment.FailFast("a kept object has changed");
    }

    static Node NewList()
    {
        Node? list = null;

        for (int depth = 0; depth < NodesInAKilobyte; depth++)
            list = new Node { Next = list, Depth = depth, Id = Guid.Empty, OtherId = Guid.Empty };
        return list!;
    }
}
