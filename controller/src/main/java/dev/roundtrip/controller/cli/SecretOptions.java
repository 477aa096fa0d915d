package dev.roundtrip.controller.cli;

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

/** The flags of {@code create} that end in Secrets. */
final class SecretOptions {
    @Option(names = "--username", paramLabel = "NAME", description = "For the Git server.")
    private @Nullable String username;

    @Option(names = "--password", paramLabel = "TEXT", description = "A password, or a GitHub or GitLab access token.")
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

    @Option(names = "--secret", paramLabel = "NAME", description = "An existing Secret, in place of the above.")
    private @Nullable String secret;

    @Option(names = "--state-username", paramLabel = "NAME", description = "For pushing the state branch.")
    private @Nullable String stateUsername;

    @Option(names = "--state-password", paramLabel = "TEXT", description = "Its password or access token.")
    private @Nullable String statePassword;

    @Option(names = "--state-password-file", paramLabel = "FILE", description = "The same from a file.")
    private @Nullable String statePasswordFile;

    @Option(names = "--state-secret", paramLabel = "NAME", description = "An existing Secret, in place of those.")
    private @Nullable String stateSecret;

    @Option(names = "--webhook-token", paramLabel = "TEXT", description = "The secret of GitHub's webhook.")
    private @Nullable String webhookToken;

    @Option(names = "--webhook-token-file", paramLabel = "FILE", description = "The same from a file.")
    private @Nullable String webhookTokenFile;

    /** Names the Secrets in {@code spec}, and returns those that are to be made. */
    List<NewSecret> link(String gitSync, ObjectNode spec, InputStream stdin) {
        SecretInput input = new SecretInput(stdin);
        Map<String, String> source = new TreeMap<>();
        Optional.ofNullable(username).ifPresent(value -> source.put("username", value));
        input.read("--password", password, passwordFile).ifPresent(value -> source.put("password", value));
        input.read("--token", token, tokenFile).ifPresent(value -> source.put("bearerToken", value));
        Optional<String> authority = input.read("--ca", null, caFile);
        authority.ifPresent(value -> source.put("ca.crt", value));
        if (source.containsKey("password") && source.containsKey("bearerToken")) {
            throw new Failure("give either a password or a token");
        }

        Map<String, String> state = new TreeMap<>();
        Optional.ofNullable(stateUsername).ifPresent(value -> state.put("username", value));
        input.read("--state-password", statePassword, statePasswordFile)
                .ifPresent(value -> state.put("password", value));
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

    private static Optional<NewSecret> link(
            ObjectNode spec, String section, @Nullable String existing, NewSecret fresh) {
        boolean wanted = !fresh.values().isEmpty();
        if (existing != null && wanted) {
            throw new Failure(
                    "for the " + section + ", give either an existing Secret or credentials to make one from");
        }
        if (existing != null || wanted) {
            FieldPath.of(section, "secretRef", "name")
                    .set(spec, Json.string(existing == null ? fresh.name() : existing));
        }
        return wanted ? Optional.of(fresh) : Optional.empty();
    }
}
