import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.management.ObjectName;

/**
 * Keeps a known amount alive, scattered among garbage. Like Driven, it prints "ready" and then
 * answers each line of input with "ok".
 *
 * <pre>
 * keep MB       keep that much from now on, in arrays of 1 KB
 * churn MB      allocate that much; one array in eight replaces one in a quarter of those kept
 * humongous MB  put a new array of that size in the place of the last such
 * busy N        call System.gc() N times while another thread churns
 * gc            call System.gc()
 * histogram     answer with the bytes of all live objects, by the JVM's class histogram
 * </pre>
 */
public final class Kept {
    private static final int KB = 1024;
    private static final int ARRAY_HEADER_BYTES = 16;

    private static final Random random = new Random(1);
    private static byte[][] kept = new byte[0][];
    private static byte[] humongous;
    /** Volatile, so that the compiler cannot remove the allocations. */
    private static volatile Object sink;

    public static void main(String[] arguments) throws Exception {
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));

        System.out.println("ready");
        for (String line = lines.readLine(); !line.equals("exit"); line = lines.readLine()) {
            System.out.println("ok " + obey(line.split(" ")));
        }
    }

    private static String obey(String[] words) throws Exception {
        String verb = words[0];
        int number = words.length > 1 ? Integer.parseInt(words[1]) : 0;

        if (verb.equals("keep")) {
            keep(number * KB);
        } else if (verb.equals("churn")) {
            churn(number * KB);
        } else if (verb.equals("humongous")) {
            humongous = null;
            humongous = new byte[number * KB * KB];
        } else if (verb.equals("busy")) {
            collectWhileChurning(number);
        } else if (verb.equals("gc")) {
            System.gc();
        } else if (verb.equals("histogram")) {
            return histogramTotal();
        } else {
            throw new IllegalArgumentException(verb);
        }
        return "";
    }

    private static byte[] newArray() {
        return new byte[KB - ARRAY_HEADER_BYTES];
    }

    private static void keep(int count) {
        kept = new byte[count][];
        for (int i = 0; i < count; i++) {
            kept[i] = newArray();
        }
    }

    private static void churn(int count) {
        for (int i = 0; i < count; i++) {
            byte[] array = newArray();

            sink = array;
            if (i % 8 == 0) {
                kept[random.nextInt(kept.length / 4) * 4] = array;
            }
        }
    }

    private static void collectWhileChurning(int count) throws InterruptedException {
        AtomicBoolean done = new AtomicBoolean();
        Thread churner = new Thread(() -> {
            while (!done.get()) {
                churn(KB);
            }
        });

        churner.start();
        while (count-- > 0) {
            System.gc();
        }
        done.set(true);
        churner.join();
    }

    /** The histogram ends with "Total INSTANCES BYTES". */
    private static String histogramTotal() throws Exception {
        Object table = ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        String text = table.toString().trim();

        return text.substring(text.lastIndexOf(' ') + 1);
    }
}
