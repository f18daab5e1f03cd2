import java.io.IOException;

/**
 * Begins a pause that never ends, under Serial or Parallel with -Xbatch. It prints "ready" and
 * waits for input. Then thread "stuck-loop" enters a loop that has no safepoint poll, and the main
 * thread asks for a collection.
 */
public final class Stuck {
    private static volatile long sink;
    private static volatile boolean spinning;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        for (int i = 0; i < 50_000; i++) {
            sink = spin(20);
        }
        spinning = false;
        System.out.println("ready");
        System.in.read();
        new Thread(() -> sink = spin(100_000_000), "stuck-loop").start();
        while (!spinning) {
            Thread.sleep(1);
        }
        System.gc();
    }

    private static long spin(int rounds) {
        long state = 1;

        spinning = true;
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < rounds; j++) {
                state = state * 31 + (state >>> 7) + j;
            }
        }
        return state;
    }
}
