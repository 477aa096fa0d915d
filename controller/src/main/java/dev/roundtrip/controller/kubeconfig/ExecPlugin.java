package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.controller.kubeconfig.IssuedCredentialSource.Issued;
import dev.roundtrip.renderer.manifest.Json;
import dev.roundtrip.renderer.manifest.YamlException;
import dev.roundtrip.renderer.manifest.YamlReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a kubeconfig's credential plugin as client-go does, without a shell. The plugin inherits standard error. It
 * inherits standard input only if that is a terminal and its interactiveMode allows it.
 */
final class ExecPlugin {
    private static final String V1 = "client.authentication.k8s.io/v1";
    private static final int MAX_OUTPUT = 1 << 20;

    /** Long enough for a login in a browser. Without a limit, a plugin that hangs would stop a controller for good. */
    private static final Duration UNATTENDED_LIMIT = Duration.ofMinutes(5);

    private final KubeconfigEntry exec;
    private final ProcessEnvironment environment;
    private final List<String> arguments;
    private final String apiVersion;
    private final String mode;
    private final boolean interactive;
    private final Map<String, String> variables = new LinkedHashMap<>();

    /** Validates the user's {@code exec} field, and runs nothing. */
    ExecPlugin(KubeconfigEntry user, Endpoint endpoint, ProcessEnvironment environment) {
        this.exec = user.part("exec");
        this.environment = environment;
        this.arguments = exec.texts("args");
        this.apiVersion = exec.text("apiVersion");
        String given = exec.text("interactiveMode");
        this.mode = given.isEmpty() && !apiVersion.equals(V1) ? "IfAvailable" : given;
        this.interactive = environment.terminal() && !mode.equals("Never");
        exec.parts("env").forEach(variable -> variables.put(variable.text("name"), variable.text("value")));
        variables.put("KUBERNETES_EXEC_INFO", info(endpoint));

        if (exec.text("command").isEmpty()) {
            throw user.problem("its exec has no command. Name the credential plugin there");
        }
        if (!List.of(V1, V1 + "beta1").contains(apiVersion)) {
            throw problem("has no apiVersion that kubectl knows. Write " + V1 + " or " + V1 + "beta1");
        }
        if (!List.of("Never", "IfAvailable", "Always").contains(mode)) {
            throw problem("needs an interactiveMode. Write Never, IfAvailable or Always");
        }
        variables.forEach((name, value) -> {
            if (!name.matches("[^=\\x00]++") || value.contains("\0")) {
                throw problem("has an item in env that is not a valid variable. Give each a name and a value");
            }
        });
    }

    private String info(Endpoint endpoint) {
        ObjectNode info = Json.object().put("kind", "ExecCredential").put("apiVersion", apiVersion);
        ObjectNode spec = info.putObject("spec").put("interactive", interactive);
        if (exec.flag("provideClusterInfo")) {
            JsonNode config =
                    endpoint.pluginConfig().isMissingNode() ? NullNode.getInstance() : endpoint.pluginConfig();
            spec.set("cluster", endpoint.fields().set("config", config));
        }
        return Json.print(info);
    }

    Issued run() {
        if (mode.equals("Always") && !interactive) {
            throw problem("has interactiveMode: Always, but standard input is not a terminal. Run this in a terminal");
        }
        Process process = start();
        try {
            CompletableFuture<byte[]> output = CompletableFuture.supplyAsync(
                    () -> outputOf(process),
                    work -> Thread.ofPlatform().daemon().start(work));
            byte[] printed =
                    (interactive ? output : output.orTimeout(UNATTENDED_LIMIT.toSeconds(), TimeUnit.SECONDS)).join();
            return parse(printed);
        } catch (CompletionException e) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            if (e.getCause() instanceof TimeoutException) {
                throw problem("did not end within " + UNATTENDED_LIMIT.toMinutes() + " minutes. Try it by itself");
            }
            throw e.getCause() instanceof KubeconfigException known ? known : e;
        }
    }

    private Process start() {
        Path program = program().orElseThrow(() -> {
            String hint = exec.text("installHint").strip();
            return problem("was not found. " + (hint.isEmpty() ? "Install it, or correct the command" : hint));
        });
        List<String> command = new ArrayList<>(List.of(program.toString()));
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectInput(interactive ? Redirect.INHERIT : Redirect.from(new File("/dev/null")))
                .redirectError(Redirect.INHERIT);
        builder.environment().putAll(variables);
        try {
            return builder.start();
        } catch (IOException _) {
            throw problem("cannot be started. Check that " + program + " is an executable for this machine");
        }
    }

    /** A command with a slash is relative to the kubeconfig. As in Go, relative entries of PATH are ignored. */
    private Optional<Path> program() {
        String command = exec.text("command");
        Path inFolder = exec.path("command");
        if (command.contains("/")) {
            return Optional.of(inFolder).filter(Files::exists);
        }
        return Stream.of(environment.variable("PATH").split(":", -1))
                .filter(folder -> folder.startsWith("/"))
                .map(folder -> Path.of(folder, command))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private byte[] outputOf(Process process) {
        try (InputStream out = process.getInputStream()) {
            byte[] printed = out.readNBytes(MAX_OUTPUT + 1);
            if (printed.length > MAX_OUTPUT) {
                throw problem("printed more than 1 MiB. Check that the command is a credential plugin");
            }
            int code = process.onExit().join().exitValue();
            if (code != 0) {
                throw problem("failed with exit code " + code + ". See what it printed, and log in with it again");
            }
            return printed;
        } catch (IOException e) {
            throw problem("could not be read: " + e.getMessage() + ". Try again");
        }
    }

    private Issued parse(byte[] output) {
        JsonNode response;
        try {
            response = YamlReader.read("", output);
        } catch (YamlException _) {
            response = Json.ABSENT;
        }
        JsonNode status = response.path("status");
        if (!status.isObject()) {
            throw problem(
                    "printed no ExecCredential with a status. Check that it prints that alone on standard output");
        }
        if (!Json.text(response, "apiVersion").equals(apiVersion)) {
            throw problem("printed another apiVersion than the kubeconfig's " + apiVersion
                    + ". Update the plugin, or have it write the kubeconfig again");
        }
        String token = Json.text(status, "token").strip();
        String chain = Json.text(status, "clientCertificateData");
        String key = Json.text(status, "clientKeyData");
        boolean hasCertificate = !chain.isEmpty() || !key.isEmpty();
        if (!Credential.fitsInHeader(token) || (token.isEmpty() && !hasCertificate)) {
            throw problem("printed neither a usable token nor a client certificate. Log in with it again");
        }
        Optional<ClientCertificate> certificate = hasCertificate
                ? Optional.of(new ClientCertificate(chain, key, what -> problem("printed " + what)))
                : Optional.empty();
        try {
            Instant expiry = status.hasNonNull("expirationTimestamp")
                    ? OffsetDateTime.parse(Json.text(status, "expirationTimestamp"))
                            .toInstant()
                    : Instant.MAX;
            return new Issued(new Credential(token, "", "", certificate), expiry);
        } catch (DateTimeParseException _) {
            throw problem("printed an expirationTimestamp that is not an RFC 3339 time. Update the plugin");
        }
    }

    private KubeconfigException problem(String what) {
        return exec.problem("the credential plugin " + exec.text("command") + " " + what);
    }
}
