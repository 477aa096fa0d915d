package dev.roundtrip.controller.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import picocli.CommandLine;

/** The version, which the build writes into a resource. */
final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
        return new String[] {"roundtrip " + new String(Bundled.read("version.txt"), UTF_8).strip()};
    }
}
