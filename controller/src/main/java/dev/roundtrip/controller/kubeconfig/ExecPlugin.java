package dev.roundtrip.controller.kubeconfig;

import dev.roundtrip.renderer.manifest.Json;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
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
import tools.jackson.databind.node.ObjectNode;

/**
 * Runs a kubeconfig's credential plugin as client-go does: with no shell, with our standard error, and with our standard
 * input only if that is a terminal which the kubeconfig lets it use.
 */
final class ExecPlugin {
    private static final String V1 = "client.authentication.k8s.io/v1";
    private static final int MOST_OUTPUT = 1 << 20;

    /** Long enough for a login in a browser. Without a limit, a plugin that hangs would stop a controller for good. */
    private static final Duration UNATTENDED_LIMIT = Duration.ofMinutes(5);

    private final KubeconfigEntry exec;
    private final ProcessEnvironment machine;
    private final List<String> arguments;
    private final String apiVersion;
    private final String mode;
    private final boolean interactive;
    private final Map<String, String> variables = new LinkedHashMap<>();

    private ExecPlugin(KubeconfigEntry exec, Endpoint endpoint, ProcessEnvironment machine) {
        this.exec = exec;
        this.machine = machine;
        this.arguments = exec.texts("args");
        this.apiVersion = exec.text("apiVersion");
        String given = exec.text("interactiveMode");
        this.mode = given.isEmpty() && !apiVersion.equals(V1) ? "IfAvailable" : given;
        this.interactive = machine.terminal() && !mode.equals("Never");
        exec.parts("env").forEach(variable -> variables.put(variable.text("name"), variable.text("value")));
        variables.put("KUBERNETES_EXEC_INFO", info(endpoint));
    }

    /** Checks the user's {@code exec}, and runs nothing. */
    static ExecPlugin of(KubeconfigEntry user, Endpoint endpoint, ProcessEnvironment machine) {
        ExecPlugin plugin = new ExecPlugin(user.part("exec"), endpoint, machine);
        if (plugin.exec.text("command").isEmpty()) {
            throw user.problem("its exec has no command. Name the credential plugin there");
        }
        if (!List.of(V1, V1 + "beta1").contains(plugin.apiVersion)) {
            throw plugin.problem("has no apiVersion that kubectl knows. Write " + V1 + " or " + V1 + "beta1");
        }
        if (!List.of("Never", "IfAvailable", "Always").contains(plugin.mode)) {
            throw plugin.problem("needs an interactiveMode. Write Never, IfAvailable or Always");
        }
        if (plugin.variables.entrySet().stream()
                .anyMatch(each ->
                        !each.getKey().matches("[^=\\x00]++") || each.getValue().contains("\0"))) {
            throw plugin.problem("has an item of env that is no variable. Give each a name and a value");
        }
        return plugin;
    }

    private String info(Endpoint endpoint) {
        ObjectNode info = Json.object().put("kind", "ExecCredential").put("apiVersion", apiVersion);
        ObjectNode spec = info.putObject("spec").put("interactive", interactive);
        if (exec.flag("provideClusterInfo")) {
            ObjectNode cluster = endpoint.fields();
            if (endpoint.pluginConfig().isMissingNode()) {
                cluster.putNull("config");
            } else {
                cluster.set("config", endpoint.pluginConfig());
            }
            spec.set("cluster", cluster);
        }
        return Json.print(info);
    }

    IssuedCredential run() {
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
            return ExecCredential.parse(printed, apiVersion, what -> problem("printed " + what));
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

    /** A command with a slash starts from the kubeconfig's folder. Like Go, never run one that PATH finds by a dot. */
    private Optional<Path> program() {
        String command = exec.text("command");
        Path beside = exec.path("command");
        if (command.contains("/")) {
            return Optional.of(beside).filter(Files::exists);
        }
        return Stream.of(machine.variable("PATH").split(":", -1))
                .filter(folder -> folder.startsWith("/"))
                .map(folder -> Path.of(folder, command))
                .filter(file -> Files.isRegularFile(file) && Files.isExecutable(file))
                .findFirst();
    }

    private byte[] outputOf(Process process) {
        try (InputStream out = process.getInputStream()) {
            byte[] printed = out.readNBytes(MOST_OUTPUT + 1);
            if (printed.length > MOST_OUTPUT) {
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

    private KubeconfigException problem(String what) {
        return exec.problem("the credential plugin " + exec.text("command") + " " + what);
    }
}
