package dev.roundtrip.controller.kubeconfig;

/** A kubeconfig, or a file or program that it names, is of no use. The message gives cause and remedy, and no secret. */
public final class KubeconfigException extends RuntimeException {
    KubeconfigException(String message) {
        super(message);
    }
}
