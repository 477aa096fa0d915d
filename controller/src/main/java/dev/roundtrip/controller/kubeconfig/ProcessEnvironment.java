package dev.roundtrip.controller.kubeconfig;

import java.nio.file.Path;
import java.util.Map;

/**
 * What the kubeconfig reader needs to know about the process that it runs in.
 *
 * @param terminal whether standard input is a terminal
 * @param serviceAccount the folder where a Pod has its token
 */
public record ProcessEnvironment(Map<String, String> variables, boolean terminal, Path serviceAccount) {
    /** The launcher finds out which streams are terminals, since Java cannot. */
    public static ProcessEnvironment local() {
        return new ProcessEnvironment(
                System.getenv(),
                System.getProperty("roundtrip.terminals", "").contains("0"),
                Path.of("/var/run/secrets/kubernetes.io/serviceaccount"));
    }

    String variable(String name) {
        return variables.getOrDefault(name, "");
    }
}
