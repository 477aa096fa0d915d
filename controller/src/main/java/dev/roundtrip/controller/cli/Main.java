package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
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
        return commandLine(new Invocation(new Terminal(in, out, err))).execute(args);
    }

    static CommandLine commandLine(Invocation invocation) {
        Errors errors = new Errors(invocation.terminal());
        return new CommandLine(new Main(invocation))
                .addSubcommand(new RunCommand(invocation))
                .addSubcommand(new InstallCommand(invocation))
                .addSubcommand(new CreateCommand(invocation))
                .addSubcommand(new GetCommand(invocation))
                .addSubcommand(new StatusCommand(invocation))
                .addSubcommand(new LogCommand(invocation))
                .addSubcommand(new DiffCommand(invocation))
                .addSubcommand(new RenderCommand(invocation))
                .addSubcommand(new SyncCommand(invocation))
                .addSubcommand(new SuspendCommand(invocation))
                .addSubcommand(new ResumeCommand(invocation))
                .addSubcommand(new RollbackCommand(invocation))
                .addSubcommand(new PromoteCommand(invocation))
                .addSubcommand(new ReclaimCommand(invocation))
                .addSubcommand(new HoldCommand(invocation))
                .addSubcommand(new CompletionCommand(invocation))
                // These settings reach only the subcommands above them.
                .registerConverter(Duration.class, Errors.converter(Durations::parse))
                .registerConverter(FieldPath.class, Errors.converter(FieldPath::parse))
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExpandAtFiles(false)
                .setOut(invocation.terminal().outWriter())
                .setParameterExceptionHandler(errors)
                .setExecutionExceptionHandler(errors);
    }

    @Override
    public Integer call() {
        commandLine(invocation).usage(invocation.terminal().outWriter());
        return 0;
    }
}
