package dev.roundtrip.controller.kubeconfig;

import java.time.Duration;

/** The source of a kubeconfig user's credentials. Each method may block, and may throw {@link KubeconfigException}. */
public interface CredentialSource {
    CredentialSource NONE = _ -> Credential.NONE;

    /** Returns a credential, after renewing it if it is known to expire within that time. */
    Credential validFor(Duration time);

    /** Tries to replace a credential that the server refused, and returns whether there is a new one. */
    default boolean renew(Credential refused) {
        return false;
    }
}
