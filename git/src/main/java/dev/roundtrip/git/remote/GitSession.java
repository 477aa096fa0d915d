package dev.roundtrip.git.remote;

import java.io.IOException;
import org.eclipse.jgit.transport.Transport;

/** The way to a server for one exchange. */
interface GitSession {
    /** For a path on this machine, which JGit serves itself. */
    GitSession LOCAL = new GitSession() {
        @Override
        public void attach(Transport transport) {}

        @Override
        public boolean usedVersion2() {
            return false;
        }
    };

    void attach(Transport transport) throws IOException;

    /** Known once the refs have been listed. */
    boolean usedVersion2();

    /** The failure, or a better account of it. */
    default IOException explain(IOException failure) {
        return failure;
    }
}
