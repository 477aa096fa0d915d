package dev.roundtrip.git;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLSocketFactory;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectIdRef;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.FetchConnection;
import org.eclipse.jgit.transport.RemoteRefUpdate;
import org.eclipse.jgit.transport.Transport;
import org.eclipse.jgit.transport.TransportHttp;
import org.jspecify.annotations.Nullable;

/** Every exchange with one remote, each under a timeout. */
final class Link {
    /** Chooses what to download from what the server offers. Choosing nothing ends the exchange there. */
    interface Choice {
        Collection<ObjectId> from(Advertisement offered) throws IOException;
    }

    private interface Exchange<T> {
        T over(Transport transport) throws IOException;
    }

    /** Ends what the timeout on silence cannot: a blocked write, or an answer that trickles. */
    private static final Duration LONGEST_EXCHANGE = Duration.ofMinutes(10);

    private final Address address;
    private final Duration silence;
    private final @Nullable SSLSocketFactory tls;
    /** What the server spoke last. The depth has to be set before it speaks again. */
    private volatile boolean version2 = true;

    Link(Address address, Duration silence) throws GitException {
        this.address = address;
        this.silence = silence;
        String authorities = address.credentials().authorities();
        this.tls = authorities.isEmpty() ? null : Trust.adding(authorities);
        if (address.credentials()
                .authorization()
                .filter(value -> !value.matches("[ -~]*"))
                .isPresent()) {
            throw new GitException(
                    "The Secret's bearerToken has a line break or a character that is not ASCII. Store the token alone.");
        }
    }

    Address address() {
        return address;
    }

    /** False for a local path, where JGit's own server takes only the hashes of refs and prints a trace for others. */
    boolean takesAnyHash() {
        return address.uri().getHost() != null;
    }

    /**
     * Lists the refs that start with one of the prefixes, then downloads {@code depth} commits from each one chosen. A
     * server without protocol version 2 sends whole histories, because in the older protocol JGit misreads the answer
     * to a shallow fetch that takes more than one round.
     */
    Advertisement fetch(Repository local, List<String> prefixes, int depth, Choice choice) throws IOException {
        for (int attempt = 0; attempt < 3; attempt++) {
            Optional<Advertisement> result = fetchIfProtocolIsKnown(local, prefixes, depth, choice);
            if (result.isPresent()) {
                return result.get();
            }
        }
        throw new IOException("the server keeps changing its protocol version");
    }

    private Optional<Advertisement> fetchIfProtocolIsKnown(
            Repository local, List<String> prefixes, int depth, Choice choice) throws IOException {
        return exchange(local, transport -> {
            boolean shallow = version2;
            if (shallow) {
                transport.setDepth(depth);
            }
            try (FetchConnection connection = transport.openFetch(List.of(), prefixes.toArray(String[]::new))) {
                version2 = transport instanceof TransportHttp http
                        && http.getHttpConnectionFactory() instanceof HttpSession session
                        && session.hasPosted();
                Advertisement offered = new Advertisement(connection.getRefsMap(), address.display());
                Collection<ObjectId> wanted = choice.from(offered);
                if (wanted.isEmpty()) {
                    return Optional.of(offered);
                }
                if (shallow != version2) {
                    return Optional.empty();
                }
                if (!shallow && !local.getObjectDatabase().getShallowCommits().isEmpty()) {
                    throw new Recovery.UnusableCache("the server does not support the shallow copy in the cache");
                }
                download(local, connection, wanted);
                return Optional.of(offered);
            }
        });
    }

    Advertisement list(Repository local, List<String> prefixes) throws IOException {
        return fetch(local, prefixes, 1, _ -> List.of());
    }

    private static void download(Repository local, FetchConnection connection, Collection<ObjectId> wanted)
            throws IOException {
        Set<ObjectId> shallow = Set.copyOf(local.getObjectDatabase().getShallowCommits());
        List<org.eclipse.jgit.lib.Ref> wants = wanted.stream()
                .<org.eclipse.jgit.lib.Ref>map(
                        id -> new ObjectIdRef.Unpeeled(org.eclipse.jgit.lib.Ref.Storage.NETWORK, id.name(), id))
                .toList();
        try {
            connection.fetch(NullProgressMonitor.INSTANCE, wants, Set.of());
        } catch (IOException e) {
            // JGit moves the shallow boundary before the pack arrives.
            local.getObjectDatabase().setShallowCommits(shallow);
            throw e;
        }
    }

    /** Sets the update's status. */
    org.eclipse.jgit.transport.PushResult push(Repository local, RemoteRefUpdate update) throws IOException {
        return exchange(local, transport -> transport.push(NullProgressMonitor.INSTANCE, List.of(update)));
    }

    /** Servers check the right to push when they are asked for their refs. */
    void openPush(Repository local) throws IOException {
        exchange(local, transport -> {
            transport.openPush().close();
            return true;
        });
    }

    /** Interrupting a virtual thread closes the socket that it waits on. */
    private <T> T exchange(Repository local, Exchange<T> exchange) throws IOException {
        try (ExecutorService thread = Executors.newVirtualThreadPerTaskExecutor()) {
            Future<T> result = thread.submit(() -> {
                try (Transport transport = Transport.open(local, address.uri())) {
                    transport.setTimeout((int) Math.max(1, silence.toSeconds()));
                    if (transport instanceof TransportHttp http) {
                        http.setHttpConnectionFactory(new HttpSession(address, tls));
                    }
                    return exchange.over(transport);
                }
            });
            // The caller may be a virtual thread, which must make no timed wait of its own.
            CompletableFuture<Boolean> ended = new CompletableFuture<>();
            var _ = ended.completeOnTimeout(false, LONGEST_EXCHANGE.toSeconds(), TimeUnit.SECONDS)
                    .thenRun(() -> result.cancel(true));
            try {
                return result.get();
            } catch (CancellationException _) {
                throw new TimeoutException();
            } finally {
                ended.complete(true);
            }
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException failure ? failure : new IOException(e);
        } catch (TimeoutException e) {
            throw new IOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted");
        }
    }
}
