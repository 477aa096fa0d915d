package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds this machine's kubeconfig: the file that was named, else the list in KUBECONFIG, else the one in the home folder,
 * else a Pod's service account. Every method throws {@link KubeconfigException}.
 */
public record KubeconfigFiles(@Nullable Path named, Machine machine) {
    /** A file of the list that does not exist is passed over, but not the one that was named. */
    public Kubeconfig read() {
        Kubeconfig merged = Kubeconfig.EMPTY;
        for (Path file : files()) {
            try {
                merged = merged.then(Kubeconfig.parse(file, Files.readAllBytes(file)));
            } catch (IOException e) {
                if (named != null || !(e instanceof NoSuchFileException)) {
                    throw new KubeconfigException("cannot read the kubeconfig " + file + ". Check "
                            + (named == null ? "KUBECONFIG and the file's permissions" : "--kubeconfig"));
                }
            }
        }
        return merged;
    }

    /**
     * Reads the certificates and tokens that the context names. A credential plugin does not run until the first request.
     *
     * @param wanted empty for the current context
     */
    public Access access(String wanted) {
        Kubeconfig kubeconfig = read();
        boolean inPod = named == null
                && wanted.isEmpty()
                && !kubeconfig.hasCurrentContext()
                && !machine.variable("KUBERNETES_SERVICE_HOST").isEmpty();
        Kubeconfig.Context context = inPod ? serviceAccount() : kubeconfig.context(wanted);
        Endpoint endpoint = Endpoint.of(context.cluster(), machine);
        Entry user = context.user();
        if (user == null && endpoint.isSecure()) {
            throw new KubeconfigException("the context " + context.name()
                    + " names a user that the kubeconfig does not have. Check it with kubectl config view");
        }
        if (user == null) {
            return new Access(context.name(), endpoint, Login.NONE, Impersonation.NONE);
        }
        Login login;
        if (!endpoint.isSecure()) {
            // Like kubectl, send no credentials over plain HTTP. kubectl proxy adds its own.
            login = Login.NONE;
        } else if (user.has("exec") && !StoredLogin.isIn(user)) {
            login = new PluginLogin(ExecPlugin.of(user, endpoint, machine));
        } else {
            login = new StoredLogin(user, () -> inPod ? Optional.empty() : userNow(context));
        }
        return new Access(context.name(), endpoint, login, Impersonation.of(user));
    }

    /** The context's user as the files have it now, unless the context has come to mean another server. */
    private Optional<Entry> userNow(Kubeconfig.Context before) {
        // A pipe, as from --kubeconfig <(...), can be read only once.
        if (files().stream().anyMatch(file -> Files.exists(file) && !Files.isRegularFile(file))) {
            return Optional.empty();
        }
        Kubeconfig.Context now = read().context(before.name());
        return Optional.ofNullable(now.user())
                .filter(_ ->
                        now.cluster().text("server").equals(before.cluster().text("server")))
                .filter(StoredLogin::isIn);
    }

    private List<Path> files() {
        if (named != null) {
            return List.of(named);
        }
        String list = machine.variable("KUBECONFIG");
        if (list.isEmpty()) {
            String home = machine.variable("HOME");
            return List.of(Path.of(home.isEmpty() ? System.getProperty("user.home") : home, ".kube", "config"));
        }
        return Stream.of(list.split(":", -1))
                .filter(file -> !file.isEmpty())
                .distinct()
                .map(Path::of)
                .toList();
    }

    private Kubeconfig.Context serviceAccount() {
        String host = machine.variable("KUBERNETES_SERVICE_HOST");
        String port = machine.variable("KUBERNETES_SERVICE_PORT");
        String server =
                "https://" + (host.contains(":") ? "[" + host + "]" : host) + (port.isEmpty() ? "" : ":" + port);
        ObjectNode fields = Json.object()
                .put("server", server)
                .put("certificate-authority", "ca.crt")
                .put("tokenFile", "token");
        Entry account = new Entry("the Pod's service account", machine.serviceAccount(), fields);
        return new Kubeconfig.Context(server, account, account);
    }
}
