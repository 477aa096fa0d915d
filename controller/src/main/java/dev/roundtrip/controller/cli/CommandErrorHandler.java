package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.cli.terminal.Terminal;
import dev.roundtrip.controller.user.Failure;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Prints any failure as one line. A usage error exits with 2. Any other failure exits with the command's {@code
 * exitCodeOnExecutionException}, which is 1 by default.
 */
record CommandErrorHandler(Terminal terminal)
        implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
    private static final int MAX_SUGGESTED_FLAGS = 4;

    static <T> CommandLine.ITypeConverter<T> converter(Function<String, T> parser) {
        return text -> {
            try {
                return parser.apply(text);
            } catch (IllegalArgumentException e) {
                throw new CommandLine.TypeConversionException(e.getMessage());
            }
        };
    }

    @Override
    public int handleParseException(CommandLine.ParameterException mistake, String[] args) {
        CommandSpec command = mistake.getCommandLine().getCommandSpec();
        String what = mistake instanceof CommandLine.UnmatchedArgumentException unmatched
                ? describe(unmatched)
                : describe(mistake);
        terminal.error(what.replaceFirst("\\.$", "") + ". See " + command.qualifiedName() + " --help");
        return command.exitCodeOnInvalidInput();
    }

    @Override
    public int handleExecutionException(Exception failure, CommandLine command, CommandLine.ParseResult parsed) {
        terminal.error(Failure.describe(failure));
        return command.getCommandSpec().exitCodeOnExecutionException();
    }

    private static String describe(CommandLine.ParameterException mistake) {
        ArgSpec argument = mistake.getArgSpec();
        if (argument != null && argument.type().isEnum() && mistake.getValue() != null) {
            return (argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel())
                    + " takes one of "
                    + Arrays.toString(argument.type().getEnumConstants()).replaceAll("[\\[\\]]", "");
        }
        return String.valueOf(mistake.getMessage()).replaceFirst("^Error: ", "");
    }

    /** Quotes only the unknown word, because the value after a misspelt {@code --password} is a secret. */
    private static String describe(CommandLine.UnmatchedArgumentException mistake) {
        if (mistake.getUnmatched().isEmpty()) {
            return "the arguments are not understood";
        }
        boolean root = mistake.getCommandLine().getParent() == null;
        if (!root && !mistake.isUnknownOption()) {
            return "too many arguments for "
                    + mistake.getCommandLine().getHelp().synopsis(0).strip();
        }
        String word = mistake.getUnmatched().getFirst().replaceFirst("(?s)=.*", "");
        return "unknown " + (mistake.isUnknownOption() ? "option " : "command ") + word
                + advice(word, similar(mistake));
    }

    /** picocli ranks similar commands, but lists all flags that start with the same two letters, which can be many. */
    private static List<String> similar(CommandLine.UnmatchedArgumentException mistake) {
        List<String> all = mistake.getSuggestions();
        if (!mistake.isUnknownOption()) {
            return all.stream().limit(1).toList();
        }
        return all.size() > MAX_SUGGESTED_FLAGS ? List.of() : all;
    }

    private static String advice(String word, List<String> similar) {
        return switch (word) {
            case "apply", "delete", "edit" -> ". A GitSync is a resource like any other: use kubectl " + word;
            case "describe", "show" -> ". Try status";
            case "list", "ls" -> ". Try get";
            case "history" -> ". Try log";
            case "reconcile" -> ". Try sync";
            default -> similar.isEmpty() ? "" : ". Try " + String.join(" or ", similar);
        };
    }
}
