package dev.roundtrip.controller.kubeconfig;

import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** What a request proves its identity with. Each part is empty if it is not used. */
public record Credential(String token, String username, String password, Optional<ClientCertificate> certificate) {
    static final Credential NONE = new Credential("", "", "", Optional.empty());

    /** The value of the header Authorization. */
    public Optional<String> authorization() {
        if (!token.isEmpty()) {
            return Optional.of("Bearer " + token);
        }
        byte[] login = (username + ":" + password).getBytes(StandardCharsets.UTF_8);
        return username.isEmpty() && password.isEmpty()
                ? Optional.empty()
                : Optional.of("Basic " + Base64.getEncoder().encodeToString(login));
    }

    /** The HTTP client's own complaint would quote the value. */
    static boolean fitsInHeader(String value) {
        return value.chars().allMatch(each -> each >= ' ' && each <= '~');
    }

    void writeTo(ObjectNode user) {
        if (!token.isEmpty()) {
            user.put("token", token);
        } else if (authorization().isPresent()) {
            user.put("username", username).put("password", password);
        }
        certificate.ifPresent(each -> each.writeTo(user));
    }

    @Override
    public String toString() {
        return "a credential";
    }
}
