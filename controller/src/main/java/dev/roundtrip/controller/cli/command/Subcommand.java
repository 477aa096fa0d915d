package dev.roundtrip.controller.cli.command;

import dev.roundtrip.controller.cli.terminal.Terminal;
import java.util.concurrent.Callable;

/** A command of {@code roundtrip}. {@link #call} returns its exit code. */
public abstract class Subcommand implements Callable<Integer> {
    protected final Invocation invocation;
    protected final Terminal terminal;

    protected Subcommand(Invocation invocation) {
        this.invocation = invocation;
        this.terminal = invocation.terminal();
    }
}
