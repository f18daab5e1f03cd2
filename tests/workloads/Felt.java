import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Arrays;

/**
 * Times pauses as a program feels them: one thread allocates and reads the clock, and keeps the
 * gaps in which there was a collection.
 *
 * <p>Each line of input is a number of collections. The answer is "ok" and their median gap in
 * nanoseconds.
 */
public final class Felt {
    private static final int CHUNK_BYTES = 1024;
    /** No collection is this short, so the counters are not read after a shorter gap. */
    private static final long SHORTEST_PAUSE_NS = 5_000;

    private static volatile byte[] garbage;

    public static void main(String[] arguments) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

        System.out.println("ready");
        for (String line; (line = input.readLine()) != null && !line.equals("exit"); ) {
            System.out.println("ok " + medianGapNs(Integer.parseInt(line)));
        }
    }

    private static long medianGapNs(int count) {
        long[] gapsNs = new long[count];
        long seen = CollectionCount.now();

        for (int taken = 0; taken < count; ) {
            long gapNs = nextGapNs();
            long now = CollectionCount.now();

            if (now != seen) {
                gapsNs[taken++] = gapNs;
            }
            seen = now;
        }
        Arrays.sort(gapsNs);
        return gapsNs[count / 2];
    }

    private static long nextGapNs() {
        for (long beforeNs = System.nanoTime(); ; ) {
            garbage = new byte[CHUNK_BYTES];
            long afterNs = System.nanoTime();

            if (afterNs - beforeNs > SHORTEST_PAUSE_NS) {
                return afterNs - beforeNs;
            }
            beforeNs = afterNs;
        }
    }
}
