package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point. Commands keep their constructors light, since every run builds them all. */
@Command(
        name = "roundtrip",
        versionProvider = Version.class,
        synopsisSubcommandLabel = "COMMAND",
        description = "Deploys what Git declares, and commits what the cluster holds to a state branch.",
        footer = {"", "Example:", "  roundtrip create shop --url https://github.com/acme/deploy.git --path shop"})
public final class Main implements Callable<Integer> {
    @Mixin
    private final Invocation invocation;

    @Option(names = "--version", versionHelp = true, description = "Print the version.")
    boolean version;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Print this help.")
    boolean help;

    private Main(Invocation invocation) {
        this.invocation = invocation;
    }

    public static void main(String[] args) {
        System.exit(run(System.in, System.out, System.err, args));
    }

    /** Runs one command, and returns its exit code. */
    public static int run(InputStream in, PrintStream out, PrintStream err, String... args) {
        return commandLine(new Invocation(new Terminal(in, out, err)), List.of(args)::contains)
                .execute(args);
    }

    /** With every command in full. */
    static CommandLine commandLine(Invocation invocation) {
        return commandLine(invocation, _ -> true);
    }

    /** Reading a command's options takes milliseconds, so those that are not {@code wanted} are only listed. */
    private static CommandLine commandLine(Invocation invocation, Predicate<String> wanted) {
        Errors errors = new Errors(invocation.terminal());
        CommandLine root = new CommandLine(new Main(invocation));
        for (Object command : List.of(
                new RunCommand(invocation),
                new InstallCommand(invocation),
                new CreateCommand(invocation),
                new GetCommand(invocation),
                new StatusCommand(invocation),
                new LogCommand(invocation),
                new DiffCommand(invocation),
                new RenderCommand(invocation),
                new SyncCommand(invocation),
                new SuspendCommand(invocation),
                new ResumeCommand(invocation),
                new RollbackCommand(invocation),
                new PromoteCommand(invocation),
                new ReclaimCommand(invocation),
                new HoldCommand(invocation),
                new UiCommand(invocation),
                new CompletionCommand(invocation))) {
            Command about = command.getClass().getAnnotation(Command.class);
            root.addSubcommand(about.name(), wanted.test(about.name()) ? command : listed(about));
        }
        // These settings reach only the subcommands that are there by now.
        return root.registerConverter(Duration.class, Errors.converter(Durations::parse))
                .registerConverter(FieldPath.class, Errors.converter(FieldPath::parse))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(invocation.terminal().outWriter())
                .setParameterExceptionHandler(errors)
                .setExecutionExceptionHandler(errors);
    }

    private static CommandSpec listed(Command about) {
        CommandSpec spec = CommandSpec.create();
        spec.usageMessage().description(about.description());
        return spec;
    }

    @Override
    public Integer call() {
        commandLine(invocation, _ -> false).usage(invocation.terminal().outWriter());
        return 0;
    }
}
