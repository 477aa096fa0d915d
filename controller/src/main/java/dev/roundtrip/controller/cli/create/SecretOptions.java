package dev.roundtrip.controller.cli.create;

import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.renderer.manifest.FieldPath;
import dev.roundtrip.renderer.manifest.Json;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import tools.jackson.databind.node.ObjectNode;

/** The flags of {@code create} whose values go into Secrets. */
final class SecretOptions {
    @Option(names = "--username", paramLabel = "NAME", description = "A user name, if the Git server needs one.")
    private @Nullable String username;

    @Option(
            names = "--password",
            paramLabel = "TEXT",
            description = "A password, a GitHub or GitLab access token, or an SSH key's passphrase.")
    private @Nullable String password;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "The same from a file. Any FILE may be - for stdin.")
    private @Nullable String passwordFile;

    @Option(names = "--token", paramLabel = "TEXT", description = "A token to send as a bearer token instead.")
    private @Nullable String token;

    @Option(names = "--token-file", paramLabel = "FILE", description = "The same from a file.")
    private @Nullable String tokenFile;

    @Option(names = "--ca-file", paramLabel = "FILE", description = "The PEM certificate of a private CA.")
    private @Nullable String caFile;

    @Option(names = "--identity-file", paramLabel = "FILE", description = "A private SSH key.")
    private @Nullable String identityFile;

    @Option(
            names = "--known-hosts-file",
            paramLabel = "FILE",
            description = "The SSH server's keys, as from ssh-keyscan.")
    private @Nullable String knownHostsFile;

    @Option(names = "--github-app-id", paramLabel = "ID", description = "A GitHub App's ID or client ID.")
    private @Nullable String appId;

    @Option(
            names = "--github-app-installation",
            paramLabel = "ID|OWNER",
            description = "The App's installation, or the account that installed it.")
    private @Nullable String appInstallation;

    @Option(names = "--github-app-key-file", paramLabel = "FILE", description = "The App's private key.")
    private @Nullable String appKeyFile;

    @Option(names = "--github-app-base-url", paramLabel = "URL", description = "The API of a GitHub Enterprise.")
    private @Nullable String appUrl;

    @Option(
            names = "--secret",
            paramLabel = "NAME",
            description = "An existing Secret with credentials for the source.")
    private @Nullable String secret;

    @Option(names = "--state-username", paramLabel = "NAME", description = "A user name for pushing the state branch.")
    private @Nullable String stateUsername;

    @Option(names = "--state-password", paramLabel = "TEXT", description = "A password or access token for pushing.")
    private @Nullable String statePassword;

    @Option(names = "--state-password-file", paramLabel = "FILE", description = "The same from a file.")
    private @Nullable String statePasswordFile;

    @Option(names = "--state-identity-file", paramLabel = "FILE", description = "A private SSH key for pushing.")
    private @Nullable String stateIdentityFile;

    @Option(
            names = "--state-secret",
            paramLabel = "NAME",
            description = "An existing Secret with credentials for pushing.")
    private @Nullable String stateSecret;

    @Option(names = "--webhook-token", paramLabel = "TEXT", description = "The secret of GitHub's webhook.")
    private @Nullable String webhookToken;

    @Option(names = "--webhook-token-file", paramLabel = "FILE", description = "The same from a file.")
    private @Nullable String webhookTokenFile;

    /** Adds references to the Secrets to {@code spec}, and returns those that must be created. */
    List<NewSecret> link(String gitSync, ObjectNode spec, InputStream stdin) {
        SecretInput input = new SecretInput(stdin);
        Map<String, String> source = new TreeMap<>();
        Optional.ofNullable(username).ifPresent(value -> source.put("username", value));
        input.read("--password", password, passwordFile).ifPresent(value -> source.put("password", value));
        input.read("--token", token, tokenFile).ifPresent(value -> source.put("bearerToken", value));
        Optional<String> authority = input.read("--ca", null, caFile);
        authority.ifPresent(value -> source.put("ca.crt", value));
        Optional<String> knownHosts = input.read("--known-hosts", null, knownHostsFile);
        addSsh(source, input.read("--identity", null, identityFile), knownHosts);
        addGitHubApp(source, input);
        if (source.containsKey("password") && source.containsKey("bearerToken")) {
            throw new Failure("give either a password or a token");
        }

        Map<String, String> state = new TreeMap<>();
        Optional.ofNullable(stateUsername).ifPresent(value -> state.put("username", value));
        input.read("--state-password", statePassword, statePasswordFile)
                .ifPresent(value -> state.put("password", value));
        addSsh(state, input.read("--state-identity", null, stateIdentityFile), knownHosts);
        if (knownHosts.isPresent() && identityFile == null && stateIdentityFile == null) {
            throw new Failure("--known-hosts-file goes with an SSH key. Add --identity-file");
        }
        authority.filter(_ -> !state.isEmpty()).ifPresent(value -> state.put("ca.crt", value));

        Map<String, String> webhook = input.read("--webhook-token", webhookToken, webhookTokenFile)
                .map(value -> Map.of("token", value))
                .orElse(Map.of());

        return Stream.of(
                        link(spec, "source", secret, new NewSecret(gitSync + "-git", source)),
                        link(spec, "state", stateSecret, new NewSecret(gitSync + "-state", state)),
                        link(spec, "webhook", null, new NewSecret(gitSync + "-webhook", webhook)))
                .flatMap(Optional::stream)
                .toList();
    }

    /** Restores the final line break, without which OpenSSH could not read a key copied from the Secret. */
    private static void addSsh(Map<String, String> values, Optional<String> identity, Optional<String> knownHosts) {
        if (identity.isPresent()) {
            values.put("identity", identity.get() + "\n");
            values.put(
                    "known_hosts",
                    knownHosts.orElseThrow(() -> new Failure("an SSH key needs --known-hosts-file. Make that file"
                                    + " with ssh-keyscan HOST, and check its fingerprints"))
                            + "\n");
        }
    }

    private void addGitHubApp(Map<String, String> values, SecretInput input) {
        Optional<String> key = input.read("--github-app-key", null, appKeyFile);
        if (appId != null && appInstallation != null && key.isPresent()) {
            values.put("githubAppID", appId);
            values.put(
                    appInstallation.matches("\\d+") ? "githubAppInstallationID" : "githubAppInstallationOwner",
                    appInstallation);
            values.put("githubAppPrivateKey", key.get());
            Optional.ofNullable(appUrl).ifPresent(value -> values.put("githubAppBaseURL", value));
        } else if (appId != null || appInstallation != null || key.isPresent() || appUrl != null) {
            throw new Failure(
                    "a GitHub App needs --github-app-id, --github-app-installation and --github-app-key-file");
        }
    }

    private static Optional<NewSecret> link(
            ObjectNode spec, String section, @Nullable String existing, NewSecret created) {
        boolean wanted = !created.values().isEmpty();
        if (existing != null && wanted) {
            throw new Failure(
                    "for the " + section + ", give either an existing Secret or credentials to make one from");
        }
        if (existing != null || wanted) {
            FieldPath.of(section, "secretRef", "name")
                    .set(spec, Json.string(existing == null ? created.name() : existing));
        }
        return wanted ? Optional.of(created) : Optional.empty();
    }
}
