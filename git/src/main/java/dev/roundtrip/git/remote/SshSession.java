package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.signing.SshKey;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.security.KeyPair;
import java.util.List;
import java.util.Map;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.SshException;
import org.eclipse.jgit.errors.TransportException;
import org.eclipse.jgit.transport.CredentialsProvider;
import org.eclipse.jgit.transport.RemoteSession;
import org.eclipse.jgit.transport.RemoteSession2;
import org.eclipse.jgit.transport.SshSessionFactory;
import org.eclipse.jgit.transport.SshTransport;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.URIish;
import org.eclipse.jgit.transport.sshd.ServerKeyDatabase;
import org.eclipse.jgit.transport.sshd.SshdSession;
import org.eclipse.jgit.transport.sshd.SshdSessionFactory;
import org.eclipse.jgit.transport.sshd.agent.ConnectorFactory;
import org.eclipse.jgit.util.FS;
import org.eclipse.jgit.util.io.InterruptTimer;
import org.jspecify.annotations.Nullable;

/** The SSH connection of one Git operation. It knows only the Secret: no file of the machine's, and no agent. */
final class SshSession extends SshSessionFactory implements GitSession {
    private final RemoteAddress address;
    private final SshKey key;
    private final ResponseLimiter meter;
    private final KnownHosts hosts;
    private @Nullable SshCommand command;

    private SshSession(RemoteAddress address, SshKey key, ResponseLimiter meter) {
        URIish uri = address.uri();
        this.address = address;
        this.key = key;
        this.meter = meter;
        this.hosts = new KnownHosts(
                address.credentials().get(Credentials.Key.KNOWN_HOSTS),
                uri.getHost(),
                uri.getPort() > 0 ? uri.getPort() : 22);
    }

    /** Declared as a {@link GitSession}, so that verifying a caller loads no class of SSH's. */
    static GitSession of(RemoteAddress address, SshKey key, ResponseLimiter meter) {
        return new SshSession(address, key, meter);
    }

    @Override
    public void attach(Transport transport) throws IOException {
        key.pair();
        // The library reports an unknown name without saying so.
        var _ = InetAddress.getByName(address.uri().getHost());
        ((SshTransport) transport).setSshSessionFactory(this);
    }

    @Override
    public String getType() {
        return "secret";
    }

    @Override
    public RemoteSession getSession(URIish uri, @Nullable CredentialsProvider unused, FS fs, int millis)
            throws TransportException {
        SshdSession session = connect(uri, fs, millis);
        return new RemoteSession2() {
            @Override
            public Process exec(String line, int seconds) throws IOException {
                return exec(line, Map.of(), seconds);
            }

            @Override
            public Process exec(String line, Map<String, String> environment, int seconds) throws IOException {
                SshCommand started = new SshCommand(session.exec(line, environment, seconds), meter);
                // After a refused push JGit tries a fetch, which must not hide the refusal.
                command = command == null ? started : command;
                return started;
            }

            @Override
            public void disconnect() {
                session.disconnect();
            }
        };
    }

    /** JGit's timeout covers only the TCP connection, and would leave a silent server two minutes for the rest. */
    private SshdSession connect(URIish uri, FS fs, int millis) throws TransportException {
        InterruptTimer timer = new InterruptTimer("ssh-timer");
        try {
            Client client = new Client(key.pair(), hosts);
            timer.begin(millis);
            return client.getSession(uri, null, fs, millis);
        } catch (ExplainedException e) {
            throw new TransportException(e.getMessage(), e);
        } finally {
            timer.end();
            timer.terminate();
        }
    }

    @Override
    public boolean usedVersion2() {
        return command != null && command.usedVersion2();
    }

    @Override
    public IOException explain(IOException failure) {
        if (hosts.rejection().isPresent()) {
            return new ExplainedException(hosts.rejection().get());
        }
        if (command != null) {
            return command.refusal()
                    .<IOException>map(RemoteFailures.SshRefusal::new)
                    .orElse(failure);
        }
        SshException ssh =
                ExplainedException.findCause(failure, SshException.class).orElse(null);
        try {
            if (ssh != null && ssh.getDisconnectCode() == SshConstants.SSH2_DISCONNECT_NO_MORE_AUTH_METHODS_AVAILABLE) {
                return new ExplainedException(
                        address.display() + " refused the SSH key " + key.fingerprint() + " for the user "
                                + address.uri().getUser() + ". Add its public half to the repository as a deploy key.");
            }
        } catch (ExplainedException e) {
            return e;
        }
        return ssh == null
                        || new RemoteFailures(address, false)
                                .ofConnection(failure)
                                .isPresent()
                ? failure
                : new ExplainedException(
                        "SSH with " + address.display() + " failed (" + address.quote(RemoteFailures.innermost(ssh))
                                + "). Check that the port serves SSH, and the server's log.");
    }

    private static final class Client extends SshdSessionFactory {
        private static final File NOWHERE = new File("/dev/null");

        private final KeyPair pair;
        private final KnownHosts hosts;

        Client(KeyPair pair, KnownHosts hosts) {
            super(null, null);
            this.pair = pair;
            this.hosts = hosts;
            setHomeDirectory(NOWHERE);
            setSshDirectory(NOWHERE);
        }

        @Override
        protected @Nullable File getSshConfig(File sshDir) {
            return null;
        }

        @Override
        protected @Nullable ConnectorFactory getConnectorFactory() {
            return null;
        }

        @Override
        protected ServerKeyDatabase getServerKeyDatabase(File homeDir, File sshDir) {
            return hosts;
        }

        @Override
        protected Iterable<KeyPair> getDefaultKeys(File sshDir) {
            return List.of(pair);
        }

        @Override
        protected String getDefaultPreferredAuthentications() {
            return "publickey";
        }
    }
}
