import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * Gives the JIT compilers work, one command per line. Run it with -Xbatch, so that the answer to a
 * command comes after its compilations.
 *
 * <pre>
 * warm     a trivial method, two overloads and a long loop
 * flip     a method whose profile keeps turning out wrong
 * bulky    a method that is too large for C2 under -XX:MaxNodeLimit=1000
 * named CLASS METHOD    a method of these names, given as for Renamed.fromHex
 * </pre>
 */
public final class Compiled {
    private static final int CALLS = 40_000;
    private static final int[][][][][] cube = new int[2][2][2][2][2];
    private static int sum;

    public static final class Template implements Runnable {
        private int count;

        @Override
        public void run() {
            for (int i = 0; i < CALLS; i++) {
                placeholder(i);
            }
        }

        private void placeholder(int i) {
            count += i % 3;
        }
    }

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null && !line.equals("exit"); ) {
            String[] words = line.split(" ");
            if (words[0].equals("warm")) {
                warm();
            } else if (words[0].equals("flip")) {
                for (int i = 0; i < 4 * CALLS; i++) {
                    flip(i / CALLS);
                }
            } else if (words[0].equals("bulky")) {
                for (int i = 0; i < CALLS; i++) {
                    sum += bulky(i);
                }
            } else {
                Renamed.copy(Template.class, Renamed.fromHex(words[1]), Renamed.fromHex(words[2]))
                        .run();
            }
            System.out.println("ok");
        }
    }

    private static void warm() {
        for (int i = 0; i < 10 * CALLS; i++) {
            sum += new Compiled().trivial() + overload(i) + overload((long) i);
        }
    }

    private int field;

    private int trivial() {
        return field;
    }

    private static int overload(int i) {
        return i % 3 == 0 ? 1 : 2;
    }

    private static int overload(long i) {
        return i % 5 == 0 ? 1 : 2;
    }

    private static void flip(int stage) {
        if (stage == 0) {
            sum += 1;
        } else if (stage == 1) {
            sum *= 3;
        } else if (stage == 2) {
            sum ^= 5;
        } else {
            sum -= 7;
        }
    }

    /** Each level of an array costs the compiler a null check and a range check. */
    private static int bulky(int i) {
        i += cube[i % 3 & 1][i % 5 & 1][i % 7 & 1][i % 9 & 1][i % 11 & 1];
        i += cube[i % 13 & 1][i % 15 & 1][i % 17 & 1][i % 19 & 1][i % 21 & 1];
        i += cube[i % 23 & 1][i % 25 & 1][i % 27 & 1][i % 29 & 1][i % 31 & 1];
        i += cube[i % 33 & 1][i % 35 & 1][i % 37 & 1][i % 39 & 1][i % 41 & 1];
        i += cube[i % 43 & 1][i % 45 & 1][i % 47 & 1][i % 49 & 1][i % 51 & 1];
        i += cube[i % 53 & 1][i % 55 & 1][i % 57 & 1][i % 59 & 1][i % 61 & 1];
        i += cube[i % 63 & 1][i % 65 & 1][i % 67 & 1][i % 69 & 1][i % 71 & 1];
        i += cube[i % 73 & 1][i % 75 & 1][i % 77 & 1][i % 79 & 1][i % 81 & 1];
        i += cube[i % 83 & 1][i % 85 & 1][i % 87 & 1][i % 89 & 1][i % 91 & 1];
        return i;
    }
}
