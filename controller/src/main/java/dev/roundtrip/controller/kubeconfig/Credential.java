package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.git.net.Urls;
import java.util.Optional;
import tools.jackson.databind.node.ObjectNode;

/** What a request authenticates with. Each part is empty if it is not used. */
public record Credential(String token, String username, String password, Optional<ClientCertificate> certificate) {
    static final Credential NONE = new Credential("", "", "", Optional.empty());

    /** The value of the header Authorization. */
    public Optional<String> authorization() {
        if (!token.isEmpty()) {
            return Optional.of("Bearer " + token);
        }
        return (username + password).isEmpty() ? Optional.empty() : Optional.of(Urls.basicAuth(username, password));
    }

    /** We check this ourselves, because the HTTP client's error would quote the value. */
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
