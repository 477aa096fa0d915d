package dev.roundtrip.e2e.harness;

import dev.roundtrip.controller.cluster.ApiServer;
import dev.roundtrip.controller.kubeconfig.KubeconfigFiles;
import dev.roundtrip.controller.kubeconfig.ProcessEnvironment;
import dev.roundtrip.controller.transport.Transport;
import java.nio.file.Path;

/** Opens the product's own API client. */
public final class ApiClients {
    private ApiClients() {}

    /** Connects with the current context of a kubeconfig. */
    public static ApiServer connect(Path kubeconfig) {
        return ApiServer.connect(
                new KubeconfigFiles(kubeconfig, ProcessEnvironment.local(), Transport::exchange).resolve(""));
    }
}
