import java.io.File;
import java.io.IOException;
import java.util.Random;

/**
 * Behaves like a small server for the given number of seconds: requests make garbage and refresh a
 * cache, and now and then something takes a thread dump or calls System.gc().
 *
 * <p>Prints "ready" and its pid first.
 */
public final class Service {
    private static final int TICK_MS = 10;
    private static final int REQUESTS_PER_TICK = 500;
    private static final int TICKS_PER_DUMP = 130;
    private static final int TICKS_PER_FULL_GC = 300;

    private static final byte[][] cache = new byte[8192][];
    private static final Random random = new Random(1);
    /** Volatile, so that the compiler cannot remove the allocations. */
    private static volatile byte[] response;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        long endNs = System.nanoTime() + Long.parseLong(arguments[0]) * 1_000_000_000L;

        System.out.println("ready " + new File("/proc/self").getCanonicalFile().getName());
        for (int tick = 1; System.nanoTime() - endNs < 0; tick++) {
            for (int i = 0; i < REQUESTS_PER_TICK; i++) {
                serveRequest();
            }
            if (tick % TICKS_PER_DUMP == 0) {
                Thread.getAllStackTraces();
            }
            if (tick % TICKS_PER_FULL_GC == 0) {
                System.gc();
            }
            Thread.sleep(TICK_MS);
        }
    }

    private static void serveRequest() {
        response = new byte[random.nextInt(8192)];
        if (random.nextInt(20) == 0) {
            cache[random.nextInt(cache.length)] = response;
        }
    }
}
