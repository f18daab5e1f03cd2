import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Random;
import java.util.zip.Deflater;

/**
 * Allocates on thread "allocator", and keeps its own account of the time that this was held up. It
 * prints "ready", and answers each line of input with "ok" and that time so far, in nanoseconds.
 *
 * <pre>
 * retain MB      keep that much alive, in small objects
 * compress MB    thread "compressor" does that over and over, in a JNI critical region each time
 * allocate MS    make garbage for that long; after a further "gc", the thread calls System.gc()
 * </pre>
 */
public final class Stalled {
    /** No allocation takes this long by itself. */
    private static final long GAP_NS = 500_000;
    private static final int OBJECTS_PER_MB = 32768;

    private static volatile Object sink;
    private static volatile long heldNs;
    private static Object[] live;

    public static void main(String[] arguments) throws IOException, InterruptedException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

        System.out.println("ready");
        for (String line = input.readLine(); !line.equals("exit"); line = input.readLine()) {
            int amount = Integer.parseInt(line.split(" ")[1]);

            if (line.startsWith("retain")) {
                live = new Object[amount * OBJECTS_PER_MB];
                java.util.Arrays.setAll(live, i -> new long[1]);
            } else if (line.startsWith("compress")) {
                start("compressor", () -> compress(amount << 20));
            } else {
                boolean collects = line.endsWith(" gc");

                start("allocator", () -> {
                    allocate(amount * 1_000_000L);
                    if (collects) {
                        System.gc();
                    }
                }).join();
            }
            System.out.println("ok " + heldNs);
        }
    }

    private static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);

        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void compress(int bytes) {
        byte[] input = new byte[bytes];
        byte[] output = new byte[bytes + 4096];
        Deflater deflater = new Deflater();

        new Random(1).nextBytes(input);
        while (true) {
            deflater.reset();
            deflater.setInput(input);
            deflater.finish();
            deflater.deflate(output);
        }
    }

    private static void allocate(long forNs) {
        long lastNs = System.nanoTime();

        for (long endNs = lastNs + forNs; lastNs < endNs; ) {
            sink = new byte[2000];

            long nowNs = System.nanoTime();
            if (nowNs - lastNs > GAP_NS) {
                heldNs += nowNs - lastNs;
            }
            lastNs = nowNs;
        }
    }
}
