package dev.roundtrip.controller.cli;

import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Help in which what is a command's own stands out: a short synopsis, and the flags that all share last. */
final class CommandHelp extends Help {
    CommandHelp(CommandSpec command, ColorScheme colours) {
        super(command, colours);
    }

    @Override
    public String synopsis(int headingLength) {
        CommandSpec command = commandSpec();
        String arguments = command.positionalParameters().stream()
                .map(each -> (each.required() ? " %s" : " [%s]").formatted(each.paramLabel()))
                .collect(Collectors.joining());
        String required = command.options().stream()
                .filter(each -> each.required() && each.group() == null)
                .map(each -> " " + each.longestName() + " " + each.paramLabel())
                .collect(Collectors.joining());
        return colorScheme().commandText(command.qualifiedName())
                + (command.parent() == null ? " COMMAND" : arguments + required) + " [flags]\n";
    }

    @Override
    public String optionList() {
        List<OptionSpec> options = commandSpec().options();
        String own = list(options.stream().filter(each -> !each.inherited()).toList());
        String shared = list(options.stream().filter(OptionSpec::inherited).toList());
        return shared.isEmpty() ? own : own + "\nFor every command:\n" + shared;
    }

    /** In the order of declaration, in which a description may lean on the one before. */
    private String list(List<OptionSpec> options) {
        return optionListExcludingGroups(options, createDefaultLayout(), null, parameterLabelRenderer());
    }
}
