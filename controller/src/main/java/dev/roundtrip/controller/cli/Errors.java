package dev.roundtrip.controller.cli;

import dev.roundtrip.controller.user.Failure;
import java.util.function.Function;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;

/**
 * Turns whatever ends a command into one line. A mistake on the command line exits with 2, and any other failure with
 * the command's {@code exitCodeOnExecutionException}, which is 1 unless it says otherwise.
 */
record Errors(Terminal terminal)
        implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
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
                : String.valueOf(mistake.getMessage()).replaceFirst("^Error: ", "");
        terminal.error(what + ". See " + command.qualifiedName() + " --help");
        return command.exitCodeOnInvalidInput();
    }

    @Override
    public int handleExecutionException(Exception failure, CommandLine command, CommandLine.ParseResult parsed) {
        terminal.error(Failure.describe(failure));
        return command.getCommandSpec().exitCodeOnExecutionException();
    }

    /** Names only the word that was not understood: what follows a misspelt {@code --password} is a secret. */
    private static String describe(CommandLine.UnmatchedArgumentException mistake) {
        if (mistake.getUnmatched().isEmpty()) {
            return "the arguments are not understood";
        }
        boolean root = mistake.getCommandLine().getParent() == null;
        if (!root && !mistake.isUnknownOption()) {
            return "too many arguments";
        }
        String word = mistake.getUnmatched().getFirst().replaceFirst("(?s)=.*", "");
        return "unknown " + (mistake.isUnknownOption() ? "option " : "command ") + word;
    }
}
