package dev.roundtrip.controller.cli.completion;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.cli.command.BundledFiles;
import dev.roundtrip.controller.cli.command.Invocation;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The scripts only pass the line to {@link Completer}, so a saved one never goes stale. */
@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh.",
        footer = {"", "Examples:", "  source <(roundtrip completion bash)", "  source <(roundtrip completion zsh)"})
public final class CompletionCommand implements Callable<Integer> {
    enum Shell {
        BASH,
        ZSH;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final Invocation invocation;

    @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh. Default: your login shell.")
    private @Nullable Shell shell;

    public CompletionCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        Shell login = System.getenv().getOrDefault("SHELL", "").endsWith("zsh") ? Shell.ZSH : Shell.BASH;
        invocation
                .terminal()
                .raw(new String(BundledFiles.read(getClass(), "completion." + (shell == null ? login : shell)), UTF_8));
        return 0;
    }
}
