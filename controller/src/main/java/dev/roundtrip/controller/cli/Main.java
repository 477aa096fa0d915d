package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.Durations;
import dev.roundtrip.renderer.manifest.FieldPath;
import java.io.InputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help;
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
        footer = {
            "",
            "Examples:",
            "  roundtrip create shop --url https://github.com/acme/deploy.git --path shop",
            "  roundtrip status --help"
        })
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
        Display display = Display.of(System.getProperty("roundtrip.terminals", ""), System.getenv());
        System.exit(run(new Terminal(System.in, System.out, System.err, display), List.of(args)));
    }

    /** Runs one command on streams that are no terminals, and returns its exit code. */
    public static int run(InputStream in, PrintStream out, PrintStream err, String... args) {
        return run(new Terminal(in, out, err, Display.PLAIN), List.of(args));
    }

    private static int run(Terminal terminal, List<String> args) {
        Invocation invocation = new Invocation(terminal);
        CommandLine root = commandLine(invocation, args::contains);
        List<String> rest = args.stream().skip(1).toList();
        try {
            return switch (args.isEmpty() ? "help" : args.getFirst()) {
                case Completer.COMMAND -> {
                    new Completer(root, new ClusterNames(invocation))
                            .complete(rest)
                            .forEach(line -> terminal.raw(line + "\n"));
                    yield 0;
                }
                case "help" ->
                    root.execute(
                            Stream.concat(rest.stream(), Stream.of("--help")).toArray(String[]::new));
                case "version" -> root.execute("--version");
                default -> root.execute(args.toArray(String[]::new));
            };
        } finally {
            terminal.endProgress();
        }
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
                .setColorScheme(
                        Help.defaultColorScheme(invocation.terminal().hasColour() ? Help.Ansi.ON : Help.Ansi.OFF))
                .setHelpFactory(CommandHelp::new)
                .setUsageHelpWidth(100)
                .setHelpSectionKeys(CommandHelp.SECTIONS)
                .setOut(invocation.terminal().outWriter())
                .setParameterExceptionHandler(errors)
                .setExecutionExceptionHandler(errors);
    }

    private static CommandSpec listed(Command about) {
        CommandSpec spec = CommandSpec.create();
        spec.usageMessage().description(about.description()[0]);
        return spec;
    }

    @Override
    public Integer call() {
        commandLine(invocation, _ -> false).usage(invocation.terminal().outWriter());
        return 0;
    }
}
