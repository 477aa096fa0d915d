package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.cluster.ApiException;
import dev.roundtrip.controller.cluster.ApiResource;
import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.source.Specs;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.ObjectKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import tools.jackson.databind.node.ObjectNode;

/** The GitSyncs of one namespace, and their Secrets, as the user may see them. */
public record ClusterClient(ApiServer api, String namespace) implements AutoCloseable {
    /** Not the controller's manager: to a GitSync that deploys this one, a command's write is someone else's. */
    public static final String AS_CLI = "?fieldManager=roundtrip-cli";

    private static final Duration POLL = Duration.ofMillis(250);

    public GitSync gitSync(String name) {
        return GitSync.read(gitSyncJson(name));
    }

    public ObjectNode gitSyncJson(String name) {
        if (name.isEmpty()) {
            throw new Failure("the GitSync's name is empty. List them with roundtrip get -A");
        }
        return api.find(ApiResource.GIT_SYNCS.path(namespace, name)).orElseThrow(() -> {
            requireCrd();
            return new Failure(
                    "no GitSync " + name + " in namespace " + namespace + ". List them with roundtrip get -A");
        });
    }

    public List<ObjectNode> gitSyncs(boolean allNamespaces) {
        List<ObjectNode> found = new ArrayList<>();
        try {
            api.list(ApiResource.GIT_SYNCS, allNamespaces ? "" : namespace, "", found::add);
        } catch (ApiException e) {
            if (e.isNotFound()) {
                requireCrd();
            }
            throw e;
        }
        return found;
    }

    public void requireCrd() {
        if (api.find("/apis/" + GitSync.API_VERSION).isEmpty()) {
            throw new Failure("this cluster does not know GitSyncs. Run roundtrip install --crds-only");
        }
    }

    /** Returns the GitSync as it is afterwards. */
    public GitSync patch(GitSync sync, ObjectNode mergePatch) {
        return GitSync.read(
                api.mergePatch(ApiResource.GIT_SYNCS.path(sync.namespace(), sync.name()) + AS_CLI, mergePatch));
    }

    public void annotate(GitSync sync, String annotation, String value) {
        ObjectNode patch = Json.object();
        patch.putObject("metadata").putObject("annotations").put(annotation, value);
        patch(sync, patch);
    }

    /** @param purpose what it holds, for the message to a user who may not read it */
    public Map<String, byte[]> secret(String name, String purpose) {
        String which = "the Secret " + namespace + "/" + name + ", which holds " + purpose;
        ObjectNode secret;
        try {
            secret = api.find(ApiResource.SECRETS.path(namespace, name))
                    .orElseThrow(() -> new Failure("cannot find " + which + ". Create it"));
        } catch (ApiException e) {
            throw e.isForbidden() ? new Failure("you may not read " + which + ". Ask for the right to get it") : e;
        }
        return Specs.dataOf(secret);
    }

    /** A Secret or ConfigMap that a GitSync's spec names. */
    public Optional<Map<String, byte[]>> data(ObjectKey key) {
        try {
            return api.find((key.isSecret() ? ApiResource.SECRETS : ApiResource.CONFIG_MAPS).path(key))
                    .map(Specs::dataOf);
        } catch (ApiException e) {
            throw e.isForbidden()
                    ? new Failure("you may not read " + key + ", which the GitSync names. Ask for the right to get it")
                    : e;
        }
    }

    /** Reads until {@code done} or the timeout, and returns the last reading. Polling needs no right beyond get. */
    public static <T> T poll(Supplier<T> read, Predicate<T> done, Duration timeout) throws InterruptedException {
        long start = System.nanoTime();
        T latest = read.get();
        while (!done.test(latest) && System.nanoTime() - start < timeout.toNanos()) {
            Thread.sleep(POLL);
            latest = read.get();
        }
        return latest;
    }

    @Override
    public void close() {
        api.close();
    }
}
