package dev.roundtrip.git.remote;

import dev.roundtrip.git.Causes;
import dev.roundtrip.git.ExplainedException;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.security.KeyPair;
import java.util.List;
import java.util.Map;
import org.apache.sshd.common.SshConstants;
import org.apache.sshd.common.SshException;
import org.apache.sshd.common.config.keys.KeyUtils;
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

/** The SSH connection of one Git operation. It uses only the Secret: no SSH file of the machine, and no agent. */
final class SshSession extends SshSessionFactory implements GitSession {
    private final RemoteAddress address;
    private final KeyPair key;
    private final ResponseLimiter limiter;
    private final KnownHosts hosts;
    private @Nullable SshCommand command;

    private SshSession(RemoteAddress address, KeyPair key, ResponseLimiter limiter) {
        URIish uri = address.uri();
        this.address = address;
        this.key = key;
        this.limiter = limiter;
        String knownHosts = address.credentials().get(Credentials.Field.KNOWN_HOSTS);
        this.hosts = new KnownHosts(knownHosts, uri.getHost(), uri.getPort() > 0 ? uri.getPort() : 22);
    }

    /** Returns the interface type, so that the JVM loads no SSH class when it verifies the caller. */
    static GitSession of(RemoteAddress address, KeyPair key, ResponseLimiter limiter) {
        return new SshSession(address, key, limiter);
    }

    @Override
    public void attach(Transport transport) throws IOException {
        // Resolve the host first, because the SSH library's error for an unknown host does not name the cause.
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
                SshCommand started = new SshCommand(session.exec(line, environment, seconds), limiter);
                // Keep the first command. After a refused push JGit tries a fetch, which must not hide the refusal.
                command = command == null ? started : command;
                return started;
            }

            @Override
            public void disconnect() {
                session.disconnect();
            }
        };
    }

    /** JGit's timeout covers only the TCP connection, so a silent server could stall the handshake for 2 minutes. */
    private SshdSession connect(URIish uri, FS fs, int millis) throws TransportException {
        InterruptTimer timer = new InterruptTimer("ssh-timer");
        try {
            Client client = new Client();
            timer.begin(millis);
            return client.getSession(uri, null, fs, millis);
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
        SshException ssh = Causes.find(failure, SshException.class).orElse(null);
        if (ssh != null && ssh.getDisconnectCode() == SshConstants.SSH2_DISCONNECT_NO_MORE_AUTH_METHODS_AVAILABLE) {
            return new ExplainedException(address.display() + " refused the SSH key "
                    + KeyUtils.getFingerPrint(key.getPublic()) + " for the user "
                    + address.uri().getUser() + ". Add its public half to the repository as a deploy key.");
        }
        if (ssh == null || RemoteFailures.ofFetch(address).isConnectionFailure(failure)) {
            return failure;
        }
        return new ExplainedException("SSH with " + address.display() + " failed ("
                + address.quote(Causes.rootMessage(ssh)) + "). Check that the port serves SSH, and the server's log.");
    }

    private final class Client extends SshdSessionFactory {
        private static final File NOWHERE = new File("/dev/null");

        Client() {
            super(null, null);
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
            return List.of(key);
        }

        @Override
        protected String getDefaultPreferredAuthentications() {
            return "publickey";
        }
    }
}
