package dev.roundtrip.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.roundtrip.controller.cli.command.BundledFiles;
import picocli.CommandLine;

/** The version, which the build writes into a resource. */
final class VersionProvider implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
        return new String[] {"roundtrip " + new String(BundledFiles.read(getClass(), "version.txt"), UTF_8).strip()};
    }
}
