using System;
using System.Runtime.InteropServices;
using System.Threading;

/// <summary>
/// Runs an action beside a thread that cannot be suspended, because it is in a native call that the
/// runtime takes to be brief. spin.c has the calls.
/// </summary>
static unsafe class LateThread
{
    [DllImport("libdotnet-spin.so"), SuppressGCTransition]
    static extern void spin(int milliseconds, int* hasBegun);

    [DllImport("libdotnet-spin.so"), SuppressGCTransition]
    static extern void stick(int* hasBegun);

    static readonly int* hasBegun = (int*)Marshal.AllocHGlobal(sizeof(int));

    public static void Spinning(int milliseconds, Action action) =>
        Beside(() => spin(milliseconds, hasBegun), action);

    public static void Stuck(Action action) => Beside(() => stick(hasBegun), action);

    static void Beside(Action call, Action action)
    {
        using var release = new ManualResetEventSlim();
        var thread = new Thread(() => {
            call();
            release.Wait();
        }) { Name = "straggler" };

        *hasBegun = 0;
        thread.Start();
        while (Volatile.Read(ref *hasBegun) == 0)
            Thread.Yield();
        action();
        release.Set();
        thread.Join();
    }
}
