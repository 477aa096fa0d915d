package dev.roundtrip.controller.kubeconfig;

import java.time.Instant;

/** A credential from a plugin or an OIDC issuer. */
record IssuedCredential(Credential credential, Instant expiry) {}
