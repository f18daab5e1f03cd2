import java.io.IOException;

/**
 * As -Djava.system.class.loader, it holds the JVM near the end of its start, when it has its
 * threads and its handler for SIGQUIT but takes no agent yet. Prints "held"; a line releases it.
 */
public final class HeldStart extends ClassLoader {
    public HeldStart(ClassLoader parent) throws IOException {
        super(parent);
        System.out.println("held");
        for (int c = 0; c != '\n' && c != -1; c = System.in.read()) {
        }
    }
}
