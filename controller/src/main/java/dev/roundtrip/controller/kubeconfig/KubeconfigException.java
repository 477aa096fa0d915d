package dev.roundtrip.controller.kubeconfig;

/** A kubeconfig, or a file or program that it names, is unusable. The message never contains a secret. */
public final class KubeconfigException extends RuntimeException {
    KubeconfigException(String message) {
        super(message);
    }
}
