import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Drives a collector down its rarer paths. Like Driven, it prints "ready" and then answers each
 * line of input with "ok", here followed by the bytes that the main thread has allocated so far.
 *
 * <pre>
 * churn MB LIVE_MB   allocate, and keep a random part alive for a while
 * keep MB            keep that much more alive for good
 * intern N           keep N strings alive, and in the string table
 * references N       keep N weak and N phantom references to garbage
 * fill               keep everything until the heap is full, then drop it
 * large N KB         allocate N arrays of that size
 * race THREADS N     thread "racer-I" allocates N arrays of 1 MB + I KB, headers included
 * named HEX MB       make garbage on a thread with that name, in UTF-8
 * dump NAME N        take all stacks N times, on a thread with that name
 * gc                 call System.gc()
 * gcs THREADS N      each thread calls it N times
 * </pre>
 */
public final class Pressure {
    private static final int KB = 1024;
    private static final int ARRAY_HEADER_BYTES = 16;

    private static final Random random = new Random(1);
    private static final List<Object> kept = new ArrayList<>();
    private static byte[][] live = new byte[0][];
    /** Volatile, so that the compiler cannot remove the allocations. */
    private static volatile Object sink;

    public static void main(String[] arguments) throws Exception {
        com.sun.management.ThreadMXBean threads =
                (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));

        @SuppressWarnings("deprecation") // its successor is not in Java 8
        long id = Thread.currentThread().getId();

        System.out.println("ready");
        for (String line = lines.readLine(); !line.equals("exit"); line = lines.readLine()) {
            obey(line.split(" "));
            System.out.println("ok " + threads.getThreadAllocatedBytes(id));
        }
    }

    private static void obey(String[] words) throws Exception {
        String verb = words[0];
        int last = words.length > 1 ? Integer.parseInt(words[words.length - 1]) : 0;

        if (verb.equals("churn")) {
            churn(Integer.parseInt(words[1]) * KB, last * KB);
        } else if (verb.equals("keep")) {
            for (int i = 0; i < last * KB / 4; i++) {
                kept.add(new byte[4 * KB - ARRAY_HEADER_BYTES]);
            }
        } else if (verb.equals("intern")) {
            for (int i = 0; i < last; i++) {
                kept.add(("string " + i).intern());
            }
        } else if (verb.equals("references")) {
            for (int i = 0; i < last; i++) {
                kept.add(new WeakReference<>(new Object()));
                kept.add(new PhantomReference<>(new Object(), null));
            }
        } else if (verb.equals("fill")) {
            fill();
        } else if (verb.equals("large")) {
            allocate(Integer.parseInt(words[1]), last * KB);
        } else if (verb.equals("race")) {
            race(Integer.parseInt(words[1]), last);
        } else if (verb.equals("named")) {
            String name = java.net.URLDecoder.decode(words[1].replaceAll("..", "%$0"), "UTF-8");
            Thread thread = new Thread(() -> allocate(last * KB, KB), name);
            thread.start();
            thread.join();
        } else if (verb.equals("dump")) {
            Thread thread = new Thread(() -> dump(last), words[1]);
            thread.start();
            thread.join();
        } else if (verb.equals("gc")) {
            System.gc();
        } else if (verb.equals("gcs")) {
            collectTogether(Integer.parseInt(words[1]), last);
        } else {
            throw new IllegalArgumentException(verb);
        }
    }

    private static void allocate(int count, int bytes) {
        while (count-- > 0) {
            sink = new byte[bytes - ARRAY_HEADER_BYTES];
        }
    }

    private static void churn(int count, int liveCount) {
        live = java.util.Arrays.copyOf(live, liveCount);
        while (count-- > 0) {
            allocate(1, KB);
            if (random.nextInt(4) == 0) {
                live[random.nextInt(liveCount)] = (byte[]) sink;
            }
        }
    }

    private static void dump(int count) {
        while (count-- > 0) {
            sink = Thread.getAllStackTraces();
        }
    }

    private static void collectTogether(int count, int calls) throws InterruptedException {
        List<Thread> callers = new ArrayList<>();

        while (count-- > 0) {
            callers.add(new Thread(() -> IntStream.range(0, calls).forEach(i -> System.gc())));
        }
        runAll(callers);
    }

    private static void fill() {
        try {
            for (Object[] chain = null; ; ) {
                chain = new Object[] {chain, new byte[8 * KB]};
                sink = chain;
            }
        } catch (OutOfMemoryError full) {
            sink = null;
        }
    }

    private static void race(int count, int arrays) throws InterruptedException {
        List<Thread> racers = new ArrayList<>();

        for (int i = 0; i < count; i++) {
            int bytes = (KB + i) * KB;
            racers.add(new Thread(() -> allocate(arrays, bytes), "racer-" + i));
        }
        runAll(racers);
    }

    private static void runAll(List<Thread> threads) throws InterruptedException {
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
