import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Collectors;

/**
 * Causes collections from known call chains, one command per line.
 *
 * <p>Each command runs its chain twice over the same lines: first to ask the JVM for the stack,
 * which is the answer, then to cause the collections. It ends right after one of them, so that
 * printing the answer finds room and causes none from another stack.
 *
 * <pre>
 * chain      through small methods that a compiler inlines    gc       through System.gc()
 * deep       through 500 nested calls                         race     on two threads at once
 * loading    through a class's initialiser                    virtual  on a virtual thread
 * named CLASS METHOD    through a method of these names, given as for Renamed.fromHex
 * </pre>
 */
public final class Chain {
    private static final int CALLS = 200_000;

    private static volatile Object sink;
    private static volatile String stack;
    private static volatile boolean allStarted;

    public static final class Template implements Runnable {
        @Override
        public void run() {
            placeholder();
        }

        private void placeholder() {
            repeat();
        }
    }

    private static final class Loaded {
        static {
            repeat();
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        CollectionCount.now(); // the first call allocates
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null && !line.equals("exit"); ) {
            run(line.split(" "));
            System.out.println("ok " + stack);
        }
    }

    private static void run(String[] words) throws Exception {
        switch (words[0]) {
            case "chain":
                repeat();
                break;
            case "deep":
                descend(500);
                break;
            case "loading":
                sink = new Loaded();
                break;
            case "gc":
                record(); System.gc();
                break;
            case "race":
                runAll(new Thread(Chain::left, "left"), new Thread(Chain::right, "right"));
                break;
            case "virtual":
                Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
                Method factory = Class.forName("java.lang.Thread$Builder").getMethod("factory");
                runAll(((ThreadFactory) factory.invoke(builder)).newThread(new Template()));
                break;
            default:
                Renamed.copy(Template.class, Renamed.fromHex(words[1]), Renamed.fromHex(words[2]))
                        .run();
        }
    }

    private static void runAll(Thread... threads) throws InterruptedException {
        allStarted = false;
        for (Thread thread : threads) {
            thread.start();
        }
        allStarted = true;
        for (Thread thread : threads) {
            thread.join();
        }
    }

    /** Starting a thread allocates, so no racer may fill the heap before the last has started. */
    private static void waitForAll() {
        while (!allStarted) {
            Thread.yield();
        }
    }

    private static void left() {
        waitForAll();
        repeat();
    }

    private static void right() {
        waitForAll();
        repeat();
    }

    private static void descend(int depth) {
        if (depth == 0) {
            repeat();
        } else {
            descend(depth - 1);
        }
    }

    public static void repeat() {
        long before = 0;
        for (int i = 0; i <= CALLS || CollectionCount.now() == before; i++) {
            outer(i);
            if (i == CALLS) {
                before = CollectionCount.now();
            }
        }
    }

    private static void outer(int i) {
        middle(i);
    }

    private static void middle(int i) {
        // A loop's step comes after its body, so the line table has to go backwards.
        for (int once = 0; once < 1; once++) {
            sink = null;
        }
        inner(i);
    }

    private static void inner(int i) {
        sink = i == 0 ? record() : new byte[1024];
    }

    /** Keeps the caller's stack. */
    private static Object record() {
        stack = Arrays.stream(new Throwable().getStackTrace())
                .skip(1)
                .map(frame -> frame.getClassName() + "." + frame.getMethodName() + "("
                        + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .collect(Collectors.joining(" "));
        return null;
    }
}
