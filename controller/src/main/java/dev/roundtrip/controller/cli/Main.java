package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.api.json.Durations;
import dev.roundtrip.controller.cli.command.ApproveCommand;
import dev.roundtrip.controller.cli.command.DiffCommand;
import dev.roundtrip.controller.cli.command.GetCommand;
import dev.roundtrip.controller.cli.command.HoldCommand;
import dev.roundtrip.controller.cli.command.Invocation;
import dev.roundtrip.controller.cli.command.LogCommand;
import dev.roundtrip.controller.cli.command.PromoteCommand;
import dev.roundtrip.controller.cli.command.ReclaimCommand;
import dev.roundtrip.controller.cli.command.RenderCommand;
import dev.roundtrip.controller.cli.command.ResumeCommand;
import dev.roundtrip.controller.cli.command.RollbackCommand;
import dev.roundtrip.controller.cli.command.StatusCommand;
import dev.roundtrip.controller.cli.command.SuspendCommand;
import dev.roundtrip.controller.cli.command.SyncCommand;
import dev.roundtrip.controller.cli.command.UiCommand;
import dev.roundtrip.controller.cli.completion.ClusterNames;
import dev.roundtrip.controller.cli.completion.Completer;
import dev.roundtrip.controller.cli.completion.CompletionCommand;
import dev.roundtrip.controller.cli.create.CreateCommand;
import dev.roundtrip.controller.cli.install.InstallCommand;
import dev.roundtrip.controller.cli.install.UninstallCommand;
import dev.roundtrip.controller.cli.run.RunCommand;
import dev.roundtrip.controller.cli.terminal.Terminal;
import dev.roundtrip.controller.cli.terminal.TerminalFeatures;
import dev.roundtrip.controller.concurrent.InternalErrors;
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

/** The entry point. */
@Command(
        name = "roundtrip",
        versionProvider = VersionProvider.class,
        synopsisSubcommandLabel = "COMMAND",
        description = "Deploys what Git declares, and commits what the cluster holds to a state branch.",
        footer = {
            "",
            "Examples:",
            "  roundtrip create shop --url https://github.com/acme/deploy.git --path shop",
            "  roundtrip status --help"
        })
public final class Main implements Callable<Integer> {
    private static final List<Class<?>> COMMANDS = List.of(
            RunCommand.class,
            InstallCommand.class,
            UninstallCommand.class,
            CreateCommand.class,
            GetCommand.class,
            StatusCommand.class,
            LogCommand.class,
            DiffCommand.class,
            RenderCommand.class,
            SyncCommand.class,
            ApproveCommand.class,
            SuspendCommand.class,
            ResumeCommand.class,
            RollbackCommand.class,
            PromoteCommand.class,
            ReclaimCommand.class,
            HoldCommand.class,
            UiCommand.class,
            CompletionCommand.class);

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
        hasten();
        TerminalFeatures display = TerminalFeatures.of(System.getProperty("roundtrip.terminals", ""), System.getenv());
        try {
            System.exit(run(new Terminal(System.in, System.out, System.err, display), List.of(args)));
        } catch (RuntimeException | Error fault) {
            // Otherwise the threads of a server would keep a process alive that does nothing.
            System.err.println("roundtrip: " + InternalErrors.describe(fault));
            System.exit(1);
        }
    }

    private static void hasten() {
        // picocli would search for Groovy, and load JDBC for converters that no option needs.
        System.setProperty("picocli.disable.closures", "true");
        System.setProperty("picocli.converters.excludes", "java.sql.*,java.time.*");
        // The first search for a service opens every jar, which another core can do meanwhile.
        Thread.ofPlatform().daemon().start(() -> ClassLoader.getSystemResource("absent"));
    }

    /** Runs one command on streams that are no terminals, and returns its exit code. */
    public static int run(InputStream in, PrintStream out, PrintStream err, String... args) {
        return run(new Terminal(in, out, err, TerminalFeatures.PLAIN), List.of(args));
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
    public static CommandLine commandLine(Invocation invocation) {
        return commandLine(invocation, _ -> true);
    }

    /** Reading a command's options takes milliseconds, so those that are not {@code wanted} are only listed. */
    private static CommandLine commandLine(Invocation invocation, Predicate<String> wanted) {
        CommandErrorHandler errors = new CommandErrorHandler(invocation.terminal());
        CommandLine root = new CommandLine(new Main(invocation));
        for (Class<?> command : COMMANDS) {
            Command about = command.getAnnotation(Command.class);
            root.addSubcommand(about.name(), wanted.test(about.name()) ? create(command, invocation) : listed(about));
        }
        // These settings reach only the subcommands that are there by now.
        return root.registerConverter(Duration.class, CommandErrorHandler.converter(Durations::parse))
                .registerConverter(FieldPath.class, CommandErrorHandler.converter(FieldPath::parse))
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

    private static Object create(Class<?> command, Invocation invocation) {
        try {
            return command.getDeclaredConstructor(Invocation.class).newInstance(invocation);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(command.getName(), e);
        }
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
