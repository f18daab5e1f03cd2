import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;

/**
 * One thread that computes without a break, and makes garbage at the pace of its argument, in MB a
 * second. The arithmetic needs no memory, whose speed varies widely on a shared machine.
 *
 * <p>Each line of input is the milliseconds to work for. The answer is "ok", the turns of work
 * done, and the nanoseconds for which the thread was held up, by anything at all.
 */
public final class Busy {
    private static final int CHUNK_BYTES = 1024;
    private static final int STEPS_PER_TURN = 500;
    /** A turn takes about a microsecond. */
    private static final long HELD_UP_NS = 5_000;

    private static volatile byte[] garbage;
    private static volatile long result;

    public static void main(String[] arguments) throws IOException {
        long nsPerChunk = 1_000_000_000L / (Long.parseLong(arguments[0]) * 1024);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));

        System.out.println("ready");
        for (String line; (line = input.readLine()) != null && !line.equals("exit"); ) {
            work(Long.parseLong(line) * 1_000_000, nsPerChunk);
        }
    }

    private static void work(long lengthNs, long nsPerChunk) {
        long startNs = System.nanoTime();
        long chunks = 0;
        long turns = 0;
        long heldUpNs = 0;

        for (long doneNs = 0; doneNs < lengthNs; turns++) {
            result = turn(turns);
            if (chunks * nsPerChunk < doneNs) {
                garbage = new byte[CHUNK_BYTES];
                chunks++;
            }
            long tookNs = System.nanoTime() - startNs - doneNs;
            heldUpNs += tookNs > HELD_UP_NS ? tookNs : 0;
            doneNs += tookNs;
        }
        System.out.println("ok " + turns + " " + heldUpNs);
    }

    private static long turn(long value) {
        for (int i = 0; i < STEPS_PER_TURN; i++) {
            value = (value ^ (value >>> 29)) * 6364136223846793005L + 1;
        }
        return value;
    }
}
