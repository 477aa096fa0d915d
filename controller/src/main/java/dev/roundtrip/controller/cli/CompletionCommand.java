package dev.roundtrip.controller.cli;

import java.util.concurrent.Callable;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "completion",
        description = "Print a completion script for bash or zsh.",
        footer = {"", "Example:", "  source <(roundtrip completion bash)"})
final class CompletionCommand implements Callable<Integer> {
    enum Shell {
        BASH,
        ZSH
    }

    private final Invocation invocation;

    /** Taken for kubectl's habit. The script finds out by itself which of the two runs it. */
    @Parameters(paramLabel = "SHELL", arity = "0..1", description = "bash or zsh.")
    Shell shell = Shell.BASH;

    CompletionCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() {
        invocation.terminal().raw(AutoComplete.bash("roundtrip", Main.commandLine(invocation)));
        return 0;
    }
}
