package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.cluster.LightHttp;
import dev.roundtrip.controller.user.Cluster;
import dev.roundtrip.controller.user.Failure;
import io.fabric8.kubernetes.client.Config;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** What every command shares: the terminal, and kubectl's options, which may come before or after the command. */
final class Invocation {
    private final Terminal terminal;

    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            scope = ScopeType.INHERIT,
            description = "The kubeconfig. Default: KUBECONFIG, else ~/.kube/config.")
    private @Nullable Path kubeconfig;

    @Option(
            names = "--context",
            paramLabel = "NAME",
            scope = ScopeType.INHERIT,
            description = "The kubeconfig's context. Default: its current one.")
    private @Nullable String context;

    @Option(
            names = {"-n", "--namespace"},
            paramLabel = "NAMESPACE",
            scope = ScopeType.INHERIT,
            description =
                    "The namespace of the GitSync, or for run and install of the controller. Default: roundtrip-system.")
    private @Nullable String namespace;

    Invocation(Terminal terminal) {
        this.terminal = terminal;
    }

    Terminal terminal() {
        return terminal;
    }

    String namespace() {
        return namespace == null || namespace.isEmpty() ? "roundtrip-system" : namespace;
    }

    boolean namesNamespace() {
        return namespace != null && !namespace.isEmpty();
    }

    /** Makes no request yet. */
    Cluster connect() {
        LightHttp.warmUp();
        return new Cluster(ApiServer.connect(config()), namespace());
    }

    /** Left alone, fabric8 takes the current context for a misspelt one, and guesses an address when it has none. */
    Config config() {
        Config config = kubeconfig();
        String chosen = config.getCurrentContext() == null
                ? null
                : config.getCurrentContext().getName();
        if (context != null && !context.equals(chosen)) {
            throw new Failure(
                    "the kubeconfig has no context " + context + ". List them with kubectl config get-contexts");
        }
        boolean inPod = kubeconfig == null && System.getenv("KUBERNETES_SERVICE_HOST") != null;
        if (chosen == null && !inPod) {
            throw new Failure(
                    "no cluster is configured. Set KUBECONFIG, or choose one with --kubeconfig and --context");
        }
        return config;
    }

    /** As it is, even with no context chosen. */
    Config kubeconfig() {
        if (kubeconfig != null && !Files.isReadable(kubeconfig)) {
            throw new Failure("cannot read the kubeconfig " + kubeconfig + ". Check --kubeconfig");
        }
        try {
            return kubeconfig == null
                    ? Config.autoConfigure(context)
                    : Config.fromKubeconfig(context, kubeconfig.toFile());
        } catch (RuntimeException e) {
            // The parser's message can quote a line that holds a token.
            throw new Failure("the kubeconfig is broken or names no cluster. Check it with kubectl config view");
        }
    }
}
