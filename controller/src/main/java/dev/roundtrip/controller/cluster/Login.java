package dev.roundtrip.controller.cluster;

import io.fabric8.kubernetes.api.model.AuthInfo;
import io.fabric8.kubernetes.api.model.NamedAuthInfo;
import io.fabric8.kubernetes.api.model.NamedContext;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.http.BasicBuilder;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.io.File;
import java.util.List;
import java.util.Objects;

/**
 * Whom requests impersonate.
 *
 * @param as the empty string for nobody
 */
record Login(String as, List<String> groups) {
    private static final Login PLAIN = new Login("", List.of());

    /** Reads what fabric8 ignores of a kubeconfig's user: {@code as}, {@code as-groups} and {@code tokenFile}. */
    static Login complete(Config config) {
        // fabric8 would take these from variables of its own, and add the groups to every tenant's.
        config.setImpersonateUsername(null);
        NamedContext context = config.getCurrentContext();
        File kubeconfig = context == null ? null : config.getFileWithAuthInfo();
        if (context == null || kubeconfig == null) {
            return PLAIN;
        }
        AuthInfo user = KubeConfigUtils.parseConfig(kubeconfig).getUsers().stream()
                .filter(each ->
                        Objects.equals(each.getName(), context.getContext().getUser()))
                .map(NamedAuthInfo::getUser)
                .filter(Objects::nonNull)
                .findFirst()
                .orElseGet(AuthInfo::new);
        if (user.getTokenFile() != null && !user.getTokenFile().isEmpty()) {
            config.setOauthTokenProvider(new TokenFile(kubeconfig.toPath().resolveSibling(user.getTokenFile())));
        }
        return new Login(
                Objects.requireNonNullElse(user.getAs(), ""),
                user.getAsGroups() == null ? List.of() : List.copyOf(user.getAsGroups()));
    }

    /** @param user replaces the kubeconfig's user and groups, unless it is empty */
    Login as(String user) {
        return user.isEmpty() ? this : new Login(user, List.of());
    }

    void addTo(BasicBuilder request) {
        if (!as.isEmpty()) {
            request.header("Impersonate-User", as);
        }
        groups.forEach(group -> request.header("Impersonate-Group", group));
    }
}
