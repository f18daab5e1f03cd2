import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.locks.LockSupport;

/**
 * Driven, beside threads that make pauses long. Each argument starts some:
 *
 * <pre>
 * spinner         runs a counted loop, which has no safepoint poll once it is compiled
 * decoys=N        wake often and do little
 * scribbler=FILE  writes to a mapping of the file
 * </pre>
 */
public final class Troubled {
    private static final int MAPPED_BYTES = 1 << 20;
    private static final int PAGE_BYTES = 4096;

    private static volatile long sink;

    public static void main(String[] arguments) throws IOException {
        for (String argument : arguments) {
            String[] words = argument.split("=");

            if (words[0].equals("spinner")) {
                for (int i = 0; i < 50_000; i++) {
                    sink = spin(100);
                }
                repeat("spinner", () -> sink = spin(150_000_000));
            } else if (words[0].equals("decoys")) {
                for (int i = 0; i < Integer.parseInt(words[1]); i++) {
                    repeat("decoy-" + i, () -> {
                        sink = spin(1000);
                        LockSupport.parkNanos(20_000_000);
                    });
                }
            } else {
                scribbleOn(words[1]);
            }
        }
        Driven.main(new String[0]);
    }

    private static long spin(int rounds) {
        long state = 1;

        for (int i = 0; i < rounds; i++) {
            state = state * 6364136223846793005L + i;
        }
        return state;
    }

    private static void scribbleOn(String path) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            MappedByteBuffer pages =
                    file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, MAPPED_BYTES);

            repeat("scribbler", () -> {
                for (int at = 0; at < MAPPED_BYTES; at += PAGE_BYTES) {
                    pages.put(at, (byte) at);
                }
                LockSupport.parkNanos(1_000_000);
            });
        }
    }

    private static void repeat(String name, Runnable work) {
        Thread thread = new Thread(() -> {
            while (true) {
                work.run();
            }
        }, name);
        thread.setDaemon(true);
        thread.start();
    }
}
