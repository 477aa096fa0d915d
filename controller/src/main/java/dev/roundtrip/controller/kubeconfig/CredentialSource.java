package dev.roundtrip.controller.kubeconfig;

import java.time.Duration;

/** The source of a kubeconfig user's credentials. Each method may block, and may throw {@link KubeconfigException}. */
public interface CredentialSource {
    CredentialSource NONE = _ -> Credential.NONE;

    /** A credential that is renewed first if it is known to expire within that time. */
    Credential validFor(Duration time);

    /** Looks for a successor to a credential that the server refused, and says whether there is one. */
    default boolean renew(Credential refused) {
        return false;
    }
}
