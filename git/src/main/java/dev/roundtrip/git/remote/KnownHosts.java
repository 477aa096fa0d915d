package dev.roundtrip.git.remote;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.sshd.client.config.hosts.KnownHostEntry;
import org.apache.sshd.common.config.keys.KeyUtils;
import org.apache.sshd.common.config.keys.PublicKeyEntryResolver;
import org.eclipse.jgit.transport.CredentialsProvider;
import org.eclipse.jgit.transport.sshd.ServerKeyDatabase;
import org.jspecify.annotations.Nullable;

/** Checks one connection's host key against a Secret's {@code known_hosts}. There is no trust on first use. */
final class KnownHosts implements ServerKeyDatabase {
    private final String host;
    private final int port;
    private final List<PublicKey> known = new ArrayList<>();
    private final List<PublicKey> revoked = new ArrayList<>();
    private volatile @Nullable String rejection;

    /** The host is the URL's, never a name that DNS gave for it. */
    KnownHosts(String text, String host, int port) {
        this.host = host.toLowerCase(Locale.ROOT).replaceAll("^\\[|]$", "");
        this.port = port;
        text.lines().forEach(this::read);
    }

    private void read(String line) {
        try {
            KnownHostEntry entry = KnownHostEntry.parseKnownHostEntry(line);
            if (entry != null && entry.isHostMatch(host, port)) {
                PublicKey key = entry.getKeyEntry().resolvePublicKey(null, Map.of(), PublicKeyEntryResolver.FAILING);
                if (entry.getMarker() == null) {
                    known.add(key);
                } else if (entry.getMarker().equals("revoked")) {
                    revoked.add(key);
                }
            }
        } catch (IOException | GeneralSecurityException | RuntimeException _) {
            // As in OpenSSH, an unreadable line is ignored.
        }
    }

    /** The server is asked for a key of these types first. */
    @Override
    public List<PublicKey> lookup(String connectAddress, InetSocketAddress remote, Configuration config) {
        return known;
    }

    @Override
    public boolean accept(
            String connectAddress,
            InetSocketAddress remote,
            PublicKey key,
            Configuration config,
            @Nullable CredentialsProvider provider) {
        String name = port == 22 ? host : "[" + host + "]:" + port;
        String offered = KeyUtils.getKeyType(key) + " " + KeyUtils.getFingerPrint(key);
        String scan = "ssh-keyscan " + (port == 22 ? "" : "-p " + port + " ") + host;
        if (KeyUtils.findMatchingKey(key, revoked) != null) {
            rejection = "The host key of " + name + " (" + offered
                    + ") is marked as revoked in known_hosts. Ask the server's administrators for its new one.";
        } else if (known.isEmpty()) {
            rejection = "The Secret's known_hosts has no entry for " + name + ", which offers " + offered
                    + ". If that is the fingerprint that its administrators publish, add the output of " + scan + ".";
        } else if (KeyUtils.findMatchingKey(key, known) == null) {
            rejection = "The host key of " + name + " has changed: it offers " + offered
                    + ", which known_hosts does not list. Someone may be intercepting the connection. If the server's"
                    + " administrators confirm that fingerprint, replace the entry with the output of " + scan + ".";
        }
        return rejection == null;
    }

    /** Why the server's key was rejected, if it was. */
    Optional<String> rejection() {
        return Optional.ofNullable(rejection);
    }
}
