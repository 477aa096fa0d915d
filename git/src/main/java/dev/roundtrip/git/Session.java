package dev.roundtrip.git;

import java.io.IOException;
import org.eclipse.jgit.transport.Transport;

/** The way to a server for one exchange. */
interface Session {
    /** For a path on this machine, which JGit serves itself. */
    Session LOCAL = new Session() {
        @Override
        public void attach(Transport transport) {}

        @Override
        public boolean spokeVersion2() {
            return false;
        }
    };

    void attach(Transport transport) throws IOException;

    /** Known once the refs have been listed. */
    boolean spokeVersion2();

    /** The failure, or a better account of it. */
    default IOException explain(IOException failure) {
        return failure;
    }
}
