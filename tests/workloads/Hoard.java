import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/**
 * Holds known numbers of objects. Prints "ready", then runs one command per line of input and
 * answers with "ok".
 *
 * <pre>
 * keep N       N more of Kept, of which each has a byte[] and some a map entry or a matrix
 * leak N       N more of Leaked                 huge N MB    N arrays of long of that size
 * garbage MB   short-lived objects              threads N    that each keep a few objects and park
 * gc           call System.gc()                 virtual N    virtual threads, parked deep
 * classes N    N copies of Plugin, each from a loader of its own, with instances among the Kept
 * unload       drop those instances and loaders
 * others N     N copies of Later, which take the place of unloaded classes, and have no instances
 * churn        from now on, make garbage
 * replace      from now on, also replace the Kept's arrays, so that old regions get collected
 * thrash       from now on, call System.gc() without a break
 * </pre>
 */
public final class Hoard {
    static final class Kept {
        byte[] payload;
        long serial;
    }

    static final class Leaked {
        long a, b, c, d, e, f;
    }

    static final class Garbage {
        long a, b, c;
    }

    public static final class Plugin {
        long a, b;
    }

    public static final class Later {
        long a, b;
    }

    private static final class Loader extends ClassLoader {
        Class<?> copy(String name) throws IOException {
            byte[] bytes = Files.readAllBytes(
                    Paths.get(System.getProperty("java.class.path"), name + ".class"));
            return defineClass(name, bytes, 0, bytes.length);
        }
    }

    private static final int PAYLOAD_BYTES = 48;
    private static final int GARBAGE_PER_MB = (1 << 20) / 40;
    private static final int KEPT_PER_PLUGIN = 200;

    private static final List<Kept> kept = new ArrayList<>();
    private static final List<Object> others = new ArrayList<>();
    private static final List<Object> plugins = new ArrayList<>();
    private static final Map<Integer, String> names = new HashMap<>();
    /** Not private, so that the compiler cannot remove the allocations. */
    static Object sink;

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String command; (command = input.readLine()) != null; ) {
            String[] words = command.split(" ");
            int count = words.length > 1 ? Integer.parseInt(words[1]) : 1;
            for (int i = 0; i < count; i++) {
                run(words);
            }
            System.out.println("ok");
        }
    }

    private static void run(String[] words) throws Exception {
        switch (words[0]) {
            case "keep":
                keep();
                break;
            case "leak":
                others.add(new Leaked());
                break;
            case "huge":
                others.add(new long[Integer.parseInt(words[2]) << 17]);
                break;
            case "garbage":
                makeGarbage(GARBAGE_PER_MB);
                break;
            case "gc":
                System.gc();
                break;
            case "threads":
            case "virtual":
                park(words[0].equals("virtual"));
                break;
            case "classes":
                addPlugin();
                break;
            case "unload":
                plugins.clear();
                break;
            case "others":
                others.add(new Loader().copy("Hoard$Later"));
                break;
            case "churn":
                repeat(() -> makeGarbage(GARBAGE_PER_MB));
                break;
            case "replace":
                Random random = new Random(1);
                repeat(() -> {
                    kept.get(random.nextInt(kept.size())).payload = new byte[PAYLOAD_BYTES];
                    makeGarbage(10);
                });
                break;
            case "thrash":
                repeat(System::gc);
                break;
            default:
                throw new IllegalArgumentException("unknown command: " + words[0]);
        }
    }

    private static void keep() {
        Kept object = new Kept();
        object.payload = new byte[PAYLOAD_BYTES];
        kept.add(object);
        if (kept.size() % 8 == 0) {
            names.put(kept.size(), "secret-" + kept.size());
        }
        if (kept.size() % 64 == 0) {
            others.add(new double[4][8]);
        }
    }

    private static void makeGarbage(int count) {
        for (int i = 0; i < count; i++) {
            sink = new Garbage();
        }
    }

    private static void addPlugin() throws Exception {
        Class<?> plugin = new Loader().copy("Hoard$Plugin");
        for (int i = 0; i < KEPT_PER_PLUGIN; i++) {
            keep();
            if (i % 10 == 0) {
                /* Reached through the list of the Kept too, so that a collection mixes the two. */
                plugins.add(new Object[] {plugin.getConstructor().newInstance(), kept.get(kept.size() - 1)});
            }
        }
    }

    private static void park(boolean virtual) throws Exception {
        CountDownLatch parked = new CountDownLatch(1);
        Runnable task = () -> descend(virtual ? 100 : 0, parked);
        if (virtual) {
            others.add(Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task));
        } else {
            start(task);
        }
        parked.await();
    }

    private static void descend(int depth, CountDownLatch parked) {
        if (depth > 0) {
            descend(depth - 1, parked);
            return;
        }
        makeGarbage(10);
        parked.countDown();
        while (true) {
            LockSupport.park();
        }
    }

    private static void repeat(Runnable step) {
        start(() -> {
            while (true) {
                step.run();
            }
        });
    }

    private static void start(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }
}
