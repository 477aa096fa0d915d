package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.ObjectNode;

/**
 * Finds this machine's kubeconfig: the file that was named, else the list in KUBECONFIG, else the one in the home folder,
 * else a Pod's service account. Every method throws {@link KubeconfigException}.
 */
public record KubeconfigFiles(@Nullable Path named, ProcessEnvironment machine, IssuerClient exchange) {
    /** A file of the list that does not exist is passed over, but not the one that was named. */
    public Kubeconfig read() {
        Kubeconfig merged = Kubeconfig.EMPTY;
        for (Path file : files()) {
            try {
                merged = merged.mergedWith(Kubeconfig.parse(file, Files.readAllBytes(file)));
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
    public ResolvedContext resolve(String wanted) {
        Kubeconfig kubeconfig = read();
        boolean inPod = named == null
                && wanted.isEmpty()
                && !kubeconfig.hasCurrentContext()
                && !machine.variable("KUBERNETES_SERVICE_HOST").isEmpty();
        Kubeconfig.Context context = inPod ? serviceAccount() : kubeconfig.context(wanted);
        Endpoint endpoint = Endpoint.of(context.cluster(), machine);
        KubeconfigEntry user = context.user();
        if (user == null && endpoint.isSecure()) {
            throw new KubeconfigException("the context " + context.name()
                    + " names a user that the kubeconfig does not have. Check it with kubectl config view");
        }
        if (user == null) {
            return new ResolvedContext(context.name(), endpoint, CredentialSource.NONE, Impersonation.NONE);
        }
        // Like kubectl, send no credentials over plain HTTP. kubectl proxy adds its own.
        CredentialSource login = endpoint.isSecure()
                ? login(user, context.userName(), endpoint, inPod ? Optional::empty : () -> userNow(context))
                : CredentialSource.NONE;
        return new ResolvedContext(context.name(), endpoint, login, Impersonation.of(user));
    }

    private CredentialSource login(
            KubeconfigEntry user, String name, Endpoint endpoint, Supplier<Optional<KubeconfigEntry>> userNow) {
        if (user.has("auth-provider")) {
            Consumer<ObjectNode> save = tokens -> TokenWriter.save(files(), name, tokens);
            return new IssuedCredentialSource(new OidcProvider(user, userNow, save, machine, exchange)::fetch);
        }
        if (user.has("exec") && !StoredCredentialSource.isIn(user)) {
            ExecPlugin plugin = ExecPlugin.of(user, endpoint, machine);
            return new IssuedCredentialSource(_ -> plugin.run());
        }
        return new StoredCredentialSource(user, () -> userNow.get().filter(StoredCredentialSource::isIn));
    }

    /** The context's user as the files have it now, unless they are broken or the context now means another server. */
    private Optional<KubeconfigEntry> userNow(Kubeconfig.Context before) {
        // A pipe, as from --kubeconfig <(...), can be read only once.
        if (files().stream().anyMatch(file -> Files.exists(file) && !Files.isRegularFile(file))) {
            return Optional.empty();
        }
        try {
            Kubeconfig.Context now = read().context(before.name());
            return Optional.ofNullable(now.user())
                    .filter(_ ->
                            now.cluster().text("server").equals(before.cluster().text("server")));
        } catch (KubeconfigException _) {
            return Optional.empty();
        }
    }

    private List<Path> files() {
        if (named != null) {
            return List.of(named);
        }
        String list = machine.variable("KUBECONFIG");
        if (list.isEmpty()) {
            String home = machine.variable("HOME");
            Path file = Path.of(home.isEmpty() ? System.getProperty("user.home") : home, ".kube", "config");
            // A Pod's user may have no right to look into the home folder, which must not keep it from its service
            // account.
            return Files.exists(file) ? List.of(file) : List.of();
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
        KubeconfigEntry account = new KubeconfigEntry("the Pod's service account", machine.serviceAccount(), fields);
        return new Kubeconfig.Context(server, account, "", account);
    }
}
