package dev.roundtrip.controller.kubeconfig;

/**
 * A kubeconfig, or a file or program that it names, is unusable. The message gives the cause and the remedy.
 *
 * It never contains a secret.
 */
public final class KubeconfigException extends RuntimeException {
    KubeconfigException(String message) {
        super(message);
    }
}
