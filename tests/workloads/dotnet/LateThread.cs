using System.Runtime.InteropServices;
using System.Threading;

/// <summary>A thread that cannot be suspended, being in native code that it was told is brief.</summary>
static class LateThread
{
    [DllImport("libdotnet-spin.so", EntryPoint = "spin"), SuppressGCTransition]
    static extern unsafe void Spin(int milliseconds, int* hasBegun);

    static readonly unsafe int* hasBegun = (int*)Marshal.AllocHGlobal(sizeof(int));

    /// <summary>Returns once it is in that code. Afterwards it waits for `release`.</summary>
    public static unsafe Thread Start(int milliseconds, ManualResetEventSlim release)
    {
        var thread = new Thread(() => {
            Spin(milliseconds, hasBegun);
            release.Wait();
        }) { Name = "straggler" };

        *hasBegun = 0;
        thread.Start();
        while (Volatile.Read(ref *hasBegun) == 0)
            Thread.Yield();
        return thread;
    }
}
