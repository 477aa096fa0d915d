package dev.roundtrip.controller.cli;

import dev.roundtrip.renderer.KustomizeOptions;
import dev.roundtrip.renderer.RenderException;
import dev.roundtrip.renderer.RenderRequest;
import dev.roundtrip.renderer.RenderTools;
import dev.roundtrip.renderer.Renderer;
import dev.roundtrip.renderer.Rendering;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "render",
        description = "Print a folder's or file's manifests, with no cluster.",
        footer = {"", "Example:", "  roundtrip render apps/shop -o json"})
final class RenderCommand implements Callable<Integer> {
    private final Invocation invocation;

    @Parameters(paramLabel = "PATH", description = "Plain manifests or a kustomization.")
    private Path path = Path.of("");

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "yaml, or json for one List. Default: yaml.")
    private Output output = Output.YAML;

    @Option(names = "--allow-remote-bases", description = "Let a kustomization fetch URLs.")
    private boolean allowRemoteBases;

    RenderCommand(Invocation invocation) {
        this.invocation = invocation;
    }

    @Override
    public Integer call() throws IOException, RenderException {
        LocalSource source = LocalSource.of(path);
        Rendering rendering;
        try (Scratch scratch = Scratch.create()) {
            rendering = new Renderer(new RenderTools(scratch.folder(), allowRemoteBases))
                    .render(source.tree(), new RenderRequest(source.path(), KustomizeOptions.NONE));
        }
        rendering.notices().forEach(invocation.terminal()::notice);
        output.printManifests(
                invocation.terminal(),
                rendering.objects().stream()
                        .map(object -> object.manifest().tree())
                        .toList());
        return 0;
    }
}
