import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.Deflater;

/**
 * Does what services do wrong. It sets itself up, prints "ready", starts its threads at the first
 * line of input, and exits at the second. Each argument is NAME=NUMBER:
 *
 * <pre>
 * live=MB        holds small objects for good
 * blocks=MB      holds arrays of a kilobyte for good
 * interned=N     holds interned strings for good
 * garbage=MB/s   "worker" allocates objects that die at once; 0 for as fast as it can
 * hoard=MB       "hoarder" keeps all that it can, up to that, and carries on after an error
 * leak=MB/s      "leaker" keeps that much more each second
 * cache=MB       "cache-filler" fills a cache at 20 MB/s, and then only replaces entries
 * queue=MB       "batcher" keeps each object until that much more has been allocated
 * bursts=MB      "burster" builds that much, drops it, and rests
 * arrays=KB      "uploader" allocates large arrays
 * gc=MS          "janitor" calls System.gc() at that interval
 * dumps=MS       "stack-poller" asks for the stacks of 200 deep threads at that interval
 * classes=N      "plugin-loader" makes that many classes a second, each with a loader of its own
 * references=N   "watcher" keeps that many weak references, each to an object that has just died
 * finalizers=N   "opener" drops that many objects a second that have a finalize() method
 * packers=KB     two threads compress that much at a time, in JNI critical regions
 * </pre>
 */
public final class Incident {
    private static final int MB = 1 << 20;
    private static final int BLOCK_BYTES = 1024;
    private static final int BLOCKS_PER_MB = MB / BLOCK_BYTES;

    private static final List<Object> KEPT = new ArrayList<>();
    private static final List<Thread> THREADS = new ArrayList<>();
    private static volatile Object sink;

    /** What it refers to must outlive it, for its finalizer's sake. */
    private static final class Handle {
        private final Object[] parts = new Object[64];

        Handle() {
            Arrays.setAll(parts, i -> new long[1]);
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            sink = parts[0];
        }
    }

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

        for (String argument : arguments) {
            String[] words = argument.split("=");

            prepare(words[0], Integer.parseInt(words[1]));
        }
        System.out.println("ready");
        input.readLine();
        THREADS.forEach(Thread::start);
        input.readLine();
    }

    private static void prepare(String name, int number) {
        switch (name) {
            case "live": KEPT.add(smallObjects(number)); break;
            case "blocks": Arrays.setAll(kept(number * BLOCKS_PER_MB), i -> block()); break;
            case "interned": intern(number); break;
            case "garbage": paced("worker", number * BLOCKS_PER_MB, () -> sink = block()); break;
            case "hoard": hoard(number); break;
            case "leak": leak(number); break;
            case "cache": ring("cache-filler", number, 20 * BLOCKS_PER_MB); break;
            case "queue": ring("batcher", number, 300 * BLOCKS_PER_MB); break;
            case "bursts": every("burster", 100, () -> burst(number)); break;
            case "arrays": paced("uploader", 1000, () -> sink = new byte[number << 10]); break;
            case "gc": every("janitor", number, Incident::sweep); break;
            case "dumps": pollStacks(number); break;
            case "classes": paced("plugin-loader", number, Incident::loadClass); break;
            case "references": watch(number); break;
            case "finalizers": paced("opener", number, () -> sink = new Handle()); break;
            case "packers": pack(number); break;
            default: throw new IllegalArgumentException(name);
        }
    }

    private static byte[] block() {
        return new byte[BLOCK_BYTES - 16];
    }

    private static Object[] kept(int length) {
        Object[] array = new Object[length];

        KEPT.add(array);
        return array;
    }

    private static Object[][] smallObjects(int megabytes) {
        Object[][] rows = new Object[megabytes * 32][1024];

        for (Object[] row : rows) {
            for (int i = 0; i < row.length; i++) {
                row[i] = new long[1];
            }
        }
        return rows;
    }

    private static void intern(int count) {
        for (int i = 0; i < count; i++) {
            KEPT.add(("key-" + i).intern());
        }
        System.gc();
    }

    private static void hoard(int megabytes) {
        List<Object> all = new ArrayList<>(megabytes * BLOCKS_PER_MB);

        paced("hoarder", 200 * BLOCKS_PER_MB, () -> {
            try {
                if (all.size() < megabytes * BLOCKS_PER_MB) {
                    all.add(block());
                }
                sink = block();
            } catch (OutOfMemoryError error) {
                for (int i = 0; i < 200; i++) {
                    all.remove(all.size() - 1);
                }
            }
        });
    }

    private static void leak(int megabytesPerSecond) {
        paced("leaker", megabytesPerSecond * BLOCKS_PER_MB, () -> KEPT.add(block()));
    }

    private static void ring(String name, int megabytes, int perSecond) {
        Object[] slots = new Object[megabytes * BLOCKS_PER_MB];
        int[] next = {0};

        paced(name, perSecond, () -> slots[next[0]++ % slots.length] = block());
    }

    private static void burst(int megabytes) {
        sink = smallObjects(megabytes);
        sink = null;
    }

    private static void sweep() {
        System.gc();
    }

    private static void pollStacks(int intervalMs) {
        for (int i = 0; i < 200; i++) {
            every("idle-" + i, 0, () -> parkAtDepth(50));
        }
        every("stack-poller", intervalMs, () -> sink = Thread.getAllStackTraces());
    }

    private static void parkAtDepth(int depth) {
        if (depth > 0) {
            parkAtDepth(depth - 1);
        } else {
            LockSupport.park();
        }
    }

    private static void loadClass() {
        Class<?>[] interfaces = {List.class};

        sink = Proxy.newProxyInstance(new ClassLoader() { }, interfaces, (self, method, all) -> 0);
    }

    private static void watch(int count) {
        Object[] references = new Object[count];
        int[] next = {0};

        paced("watcher", 0, () -> references[next[0]++ % count] = new WeakReference<>(new int[1]));
    }

    private static void pack(int kilobytes) {
        byte[] input = new byte[kilobytes << 10];

        new Random(1).nextBytes(input);
        for (int i = 0; i < 2; i++) {
            byte[] output = new byte[input.length + 4096];
            Deflater deflater = new Deflater(9);

            every("packer-" + i, 1, () -> {
                deflater.reset();
                deflater.setInput(input);
                deflater.finish();
                deflater.deflate(output);
            });
        }
    }

    /** Does the work that many times a second, or without a rest if that is 0. */
    private static void paced(String name, int perSecond, Runnable work) {
        int batch = perSecond == 0 ? 1000 : Math.max(perSecond / 100, 1);
        long periodNs = perSecond == 0 ? 0 : 1_000_000_000L * batch / perSecond;

        every(name, 0, () -> {
            long end = System.nanoTime() + periodNs;

            for (int i = 0; i < batch; i++) {
                work.run();
            }
            LockSupport.parkNanos(end - System.nanoTime());
        });
    }

    private static void every(String name, int restMs, Runnable work) {
        Thread thread = new Thread(() -> {
            while (true) {
                try {
                    work.run();
                } catch (OutOfMemoryError error) {
                    sink = null;
                }
                LockSupport.parkNanos(restMs * 1_000_000L);
            }
        }, name);

        thread.setDaemon(true);
        THREADS.add(thread);
    }
}
