import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Allocates at known sites. Prints "ready", then runs one command per line of input and answers
 * with "ok" and the bytes that the JVM counted for the threads that ran it.
 *
 * <pre>
 * mix MB A B C [THREADS]   70, 20 and 10% of the bytes as byte[], int[] and long[], in random
 *                          order, each array of A, B and C bytes
 * brief MB                 in threads that each end after 64 KB
 * large COUNT KB           so many float[], with small garbage between them
 * virtual MB               in a virtual thread that parks now and then, deep in its stack
 * work MS SPINS            for so long, with so much arithmetic for each object
 * </pre>
 */
public final class Allocator {
    private static final int HEADER_BYTES = 16;
    private static final com.sun.management.ThreadMXBean threads =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Not private, so that the compiler cannot remove the allocations. */
    static Object sink;
    static long sum;

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String command; (command = input.readLine()) != null; ) {
            String[] words = command.split(" ");
            int[] numbers = new int[words.length - 1];
            for (int i = 0; i < numbers.length; i++) {
                numbers[i] = Integer.parseInt(words[i + 1]);
            }
            long before = ownBytes();
            long ofOthers = run(words[0], numbers);
            System.out.println("ok " + (ofOthers + ownBytes() - before));
        }
    }

    @SuppressWarnings("deprecation")
    private static long ownBytes() {
        return threads.getThreadAllocatedBytes(Thread.currentThread().getId());
    }

    private static long run(String command, int[] numbers) throws Exception {
        switch (command) {
            case "mix":
                return mixInThreads(numbers, numbers.length > 4 ? numbers[4] : 1);
            case "brief":
                for (int i = 0; i < numbers[0]; i++) {
                    mixInThreads(new int[] {1, 1024, 1024, 1024}, 16);
                }
                return 0;
            case "large":
                for (int i = 0; i < numbers[0]; i++) {
                    large(numbers[1] << 10);
                    mix(1 << 16, 32, 64, 1024);
                }
                return 0;
            case "virtual":
                Runnable task = () -> descend(20, numbers[0]);
                ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                        .invoke(null, task)).join();
                return 0;
            case "work":
                work(numbers[0], numbers[1]);
                return 0;
            default:
                throw new IllegalArgumentException("unknown command: " + command);
        }
    }

    private static long mixInThreads(int[] numbers, int count) throws InterruptedException {
        AtomicLong bytes = new AtomicLong();
        Thread[] workers = new Thread[count];
        for (int i = 0; i < count; i++) {
            workers[i] = new Thread(() -> {
                mix(((long) numbers[0] << 20) / count, numbers[1], numbers[2], numbers[3]);
                bytes.addAndGet(ownBytes());
            }, "mixer-" + i);
            workers[i].start();
        }
        for (Thread worker : workers) {
            worker.join();
        }
        return bytes.get();
    }

    private static void mix(long bytes, int a, int b, int c) {
        ThreadLocalRandom random = ThreadLocalRandom.current();
        double first = 0.7 / a;
        double second = first + 0.2 / b;
        double all = second + 0.1 / c;
        while (bytes > 0) {
            double draw = random.nextDouble() * all;
            bytes -= draw < first ? seventy(a) : draw < second ? twenty(b) : ten(c);
        }
    }

    private static int seventy(int bytes) {
        sink = new byte[bytes - HEADER_BYTES];
        return bytes;
    }

    private static int twenty(int bytes) {
        sink = new int[(bytes - HEADER_BYTES) / Integer.BYTES];
        return bytes;
    }

    private static int ten(int bytes) {
        sink = new long[(bytes - HEADER_BYTES) / Long.BYTES];
        return bytes;
    }

    private static void large(int bytes) {
        sink = new float[(bytes - HEADER_BYTES) / Float.BYTES];
    }

    private static void descend(int depth, int megabytes) {
        if (depth > 0) {
            descend(depth - 1, megabytes);
            return;
        }
        for (int i = 0; i < megabytes; i++) {
            LockSupport.parkNanos(10_000);
            mix(1 << 20, 32, 64, 1024);
        }
    }

    private static void work(int ms, int spins) {
        for (long endNs = System.nanoTime() + ms * 1_000_000L; System.nanoTime() - endNs < 0; ) {
            serve(30, spins);
        }
    }

    /** About as deep in the stack as a request's handler is. */
    private static void serve(int depth, int spins) {
        if (depth > 0) {
            serve(depth - 1, spins);
            return;
        }
        long value = sum;
        for (int i = 0; i < 256; i++) {
            for (int j = 0; j < spins; j++) {
                value = value * 6364136223846793005L + (value >>> 33) + 1;
            }
            seventy(64 + (int) (value >>> 60) * 8);
        }
        sum = value;
    }
}
