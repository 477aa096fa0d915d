package dev.roundtrip.controller.cli.completion;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.cli.command.BundledFiles;
import dev.roundtrip.controller.cli.command.Invocation;
import dev.roundtrip.controller.cli.command.Subcommand;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The scripts only pass the command line to {@link Completer}, so a saved script also works after an upgrade. */
@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh.",
        footer = {"", "Examples:", "  source <(roundtrip completion bash)", "  source <(roundtrip completion zsh)"})
public final class CompletionCommand extends Subcommand {
    enum Shell {
        BASH,
        ZSH;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh. Default: your login shell.")
    private @Nullable Shell shell;

    public CompletionCommand(Invocation invocation) {
        super(invocation);
    }

    @Override
    public Integer call() {
        Shell login = System.getenv().getOrDefault("SHELL", "").endsWith("zsh") ? Shell.ZSH : Shell.BASH;
        terminal.raw(new String(BundledFiles.read(getClass(), "completion." + (shell == null ? login : shell)), UTF_8));
        return 0;
    }
}
