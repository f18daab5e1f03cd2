import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/**
 * Does nothing until told to, so that a test knows when safepoints can happen.
 *
 * <p>Runs its arguments as commands, prints "ready", then runs one command per line of input and
 * answers each with "ok" and the nanoseconds that it took.
 *
 * <pre>
 * allocate MB   make garbage           gc [N]        call System.gc()
 * retain MB     keep data alive        dump [N]      take all threads' stacks: a pause without GC
 * release       drop what was kept     threads N     start idle threads
 * ping          do nothing             exit [STATUS]
 * </pre>
 */
public final class Driven {
    private static final int CHUNK_BYTES = 1024;
    private static final int CHUNKS_PER_MB = 1024;

    private static final List<byte[]> retained = new ArrayList<>();
    /** Volatile, so that the compiler cannot remove the allocations. */
    private static volatile byte[] sink;

    public static void main(String[] arguments) throws IOException {
        for (String command : arguments) {
            run(command);
        }
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String command; (command = input.readLine()) != null; ) {
            long startNs = System.nanoTime();
            run(command);
            System.out.println("ok " + (System.nanoTime() - startNs));
        }
    }

    private static void run(String command) {
        String[] words = command.split(" ");
        int amount = words.length > 1 ? Integer.parseInt(words[1]) : 1;

        switch (words[0]) {
            case "allocate":
                for (int i = 0; i < amount * CHUNKS_PER_MB; i++) {
                    sink = new byte[CHUNK_BYTES];
                }
                break;
            case "retain":
                for (int i = 0; i < amount * CHUNKS_PER_MB; i++) {
                    retained.add(new byte[CHUNK_BYTES]);
                }
                break;
            case "release":
                retained.clear();
                break;
            case "gc":
                for (int i = 0; i < amount; i++) {
                    System.gc();
                }
                break;
            case "dump":
                for (int i = 0; i < amount; i++) {
                    Thread.getAllStackTraces();
                }
                break;
            case "threads":
                for (int i = 0; i < amount; i++) {
                    startIdleThread();
                }
                break;
            case "ping":
                break;
            case "exit":
                System.exit(words.length > 1 ? amount : 0);
                break;
            default:
                throw new IllegalArgumentException("unknown command: " + command);
        }
    }

    private static void startIdleThread() {
        Thread thread = new Thread(() -> {
            while (true) {
                LockSupport.park();
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
