package dev.roundtrip.git.remote;

import dev.roundtrip.git.ExplainedException;
import dev.roundtrip.git.GitLimits;
import dev.roundtrip.git.cache.CacheRecovery;
import dev.roundtrip.git.net.RetryAfter;
import dev.roundtrip.git.signing.SshKey;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.eclipse.jgit.lib.NullProgressMonitor;
import org.eclipse.jgit.lib.ObjectId;
import org.eclipse.jgit.lib.ObjectIdRef;
import org.eclipse.jgit.lib.Repository;
import org.eclipse.jgit.transport.FetchConnection;
import org.eclipse.jgit.transport.RemoteRefUpdate;
import org.eclipse.jgit.transport.Transport;

/** Every exchange with one remote, each under a timeout. */
public final class RemoteClient {
    /** Chooses what to download from what the server offers. Choosing nothing ends the exchange there. */
    public interface WantSelector {
        Collection<ObjectId> from(Advertisement offered) throws IOException;
    }

    private record Download(Set<ObjectId> wanted, int depth) {
        boolean includes(Download other) {
            return depth >= other.depth && wanted.containsAll(other.wanted);
        }
    }

    private interface Exchange<T> {
        T over(Transport transport, GitSession session, ResponseLimiter meter) throws IOException;
    }

    /** Ends what the timeout on silence cannot: a blocked write, or an answer that trickles. */
    private static final Duration LONGEST_EXCHANGE = Duration.ofMinutes(10);

    private static final int REFUSALS_REMEMBERED = 100;

    private final RemoteAddress address;
    private final Duration silence;
    private final HttpLogin login;
    private final GitLimits limits;
    private final SshKey key;
    private final RetryAfter pause = new RetryAfter();
    /** Downloads that were past a limit, which would be so again on every retry. */
    private final Map<Download, ExplainedException.TooLarge> refused = new ConcurrentHashMap<>();
    /** What the server spoke last. The depth has to be set before it speaks again. */
    private volatile boolean version2 = true;

    private volatile boolean wholeHistories;

    public RemoteClient(RemoteAddress address, HttpLogin login, Duration silence, GitLimits limits) {
        this.address = address;
        this.login = login;
        this.silence = silence;
        this.limits = limits;
        this.key = new SshKey(
                address.credentials().get(Credentials.Key.IDENTITY),
                address.credentials().get(Credentials.Key.PASSWORD),
                "The identity in the Secret for " + address.display());
    }

    public RemoteAddress address() {
        return address;
    }

    /** Lifts the limits on a download from a server that sends only whole histories. */
    public void allowFullHistory() {
        wholeHistories = true;
    }

    /** Whether the server can build on a copy that lacks history. */
    public boolean supportsShallowFetch() {
        return version2;
    }

    /** False for a local path, where JGit's own server takes only the hashes of refs and prints a trace for others. */
    public boolean supportsFetchByHash() {
        return address.uri().getHost() != null;
    }

    /**
     * Lists the refs that start with one of the prefixes, then downloads {@code depth} commits from each one chosen. A
     * server without protocol version 2 sends whole histories, because in the older protocol JGit misreads the answer
     * to a shallow fetch that takes more than one round.
     */
    public Advertisement fetch(Repository local, List<String> prefixes, int depth, WantSelector choice)
            throws IOException {
        for (int attempt = 0; attempt < 3; attempt++) {
            Optional<Advertisement> result = fetchIfProtocolIsKnown(local, prefixes, depth, choice);
            if (result.isPresent()) {
                return result.get();
            }
        }
        throw new IOException("the server keeps changing its protocol version");
    }

    private Optional<Advertisement> fetchIfProtocolIsKnown(
            Repository local, List<String> prefixes, int depth, WantSelector choice) throws IOException {
        return exchange(local, (transport, session, meter) -> {
            transport.setFetchThin(PackLimiter.allowsThinPacks(local));
            boolean shallow = version2;
            if (shallow) {
                transport.setDepth(depth);
            }
            try (FetchConnection connection = transport.openFetch(List.of(), prefixes.toArray(String[]::new))) {
                version2 = session.usedVersion2();
                Advertisement offered = new Advertisement(connection.getRefsMap(), address.display());
                Collection<ObjectId> wanted = choice.from(offered);
                if (wanted.isEmpty()) {
                    return Optional.of(offered);
                }
                if (shallow != version2) {
                    return Optional.empty();
                }
                if (!shallow && !local.getObjectDatabase().getShallowCommits().isEmpty()) {
                    throw new CacheRecovery.UnusableCache("the server does not support the shallow copy in the cache");
                }
                download(local, connection, new Download(Set.copyOf(wanted), depth), meter);
                return Optional.of(offered);
            }
        });
    }

    public Advertisement list(Repository local, List<String> prefixes) throws IOException {
        return fetch(local, prefixes, 1, _ -> List.of());
    }

    private void download(Repository local, FetchConnection connection, Download download, ResponseLimiter meter)
            throws IOException {
        for (Map.Entry<Download, ExplainedException.TooLarge> before : refused.entrySet()) {
            if (download.includes(before.getKey())) {
                throw before.getValue();
            }
        }
        Set<ObjectId> shallow = Set.copyOf(local.getObjectDatabase().getShallowCommits());
        List<org.eclipse.jgit.lib.Ref> wants = download.wanted().stream()
                .<org.eclipse.jgit.lib.Ref>map(
                        id -> new ObjectIdRef.Unpeeled(org.eclipse.jgit.lib.Ref.Storage.NETWORK, id.name(), id))
                .toList();
        try {
            new PackLimiter(local, address, wholeHistories && !version2 ? limits.forWholeHistory() : limits, meter)
                    .download(connection, wants);
        } catch (IOException e) {
            // JGit moves the shallow boundary before the pack arrives.
            local.getObjectDatabase().setShallowCommits(shallow);
            if (refused.size() >= REFUSALS_REMEMBERED) {
                refused.clear();
            }
            ExplainedException.findCause(e, ExplainedException.TooLarge.class)
                    .ifPresent(refusal -> refused.put(download, refusal));
            throw e;
        }
    }

    /** Sets the update's status. */
    public org.eclipse.jgit.transport.PushResult push(Repository local, RemoteRefUpdate update) throws IOException {
        return exchange(local, (transport, _, _) -> transport.push(NullProgressMonitor.INSTANCE, List.of(update)));
    }

    /** Servers check the right to push when they are asked for their refs. */
    public void openPush(Repository local) throws IOException {
        exchange(local, (transport, _, _) -> {
            transport.openPush().close();
            return true;
        });
    }

    /** A GitHub App's token can be revoked before its time, so after a 401 a new one gets a try. */
    private <T> T loggedIn(Repository local, Exchange<T> exchange) throws IOException {
        pause.requireOver(address.display());
        Credentials credentials = address.isHttp() ? login.current() : address.credentials();
        try {
            return once(local, credentials, exchange);
        } catch (IOException e) {
            if (!RemoteFailures.isUnauthorized(e) || !login.invalidate(credentials.get(Credentials.Key.PASSWORD))) {
                throw e;
            }
            return once(local, login.current(), exchange);
        }
    }

    private <T> T once(Repository local, Credentials credentials, Exchange<T> exchange) throws IOException {
        ResponseLimiter meter = new ResponseLimiter(address, limits.listing());
        GitSession session = address.isHttp()
                ? new HttpSession(address, login.connections(), credentials, meter, pause)
                : address.isSsh() ? SshSession.of(address, key, meter) : GitSession.LOCAL;
        try (Transport transport = Transport.open(local, address.uri())) {
            transport.setTimeout((int) Math.max(1, silence.toSeconds()));
            session.attach(transport);
            return exchange.over(transport, session, meter);
        } catch (IOException e) {
            Optional<ExplainedException> explained = ExplainedException.findCause(e, ExplainedException.class);
            throw explained.isPresent() ? explained.get() : session.explain(e);
        }
    }

    /** Interrupting a virtual thread closes the socket that it waits on. SSH needs no such help, and makes timed waits. */
    private <T> T exchange(Repository local, Exchange<T> exchange) throws IOException {
        Thread.Builder kind = address.isSsh() ? Thread.ofPlatform().daemon().name("ssh") : Thread.ofVirtual();
        try (ExecutorService thread = Executors.newThreadPerTaskExecutor(kind.factory())) {
            Future<T> result = thread.submit(() -> loggedIn(local, exchange));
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
