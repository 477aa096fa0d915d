package dev.roundtrip.renderer;

import dev.roundtrip.git.Tree;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Renders the revisions of one GitSync. It keeps its last results, so that an object whose file has not changed stays
 * the same {@code Manifest} instance, and an unchanged render the same {@link Rendering}.
 */
public final class Renderer {
    /** The last run of Kustomize, and what it was given besides files. */
    private record Run(List<Object> arguments, Build build) {}

    private record Result(Rendering built, KustomizeOptions options, Rendering rendering) {}

    private final Kustomize kustomize;
    private final PlainSource plain;
    private final Substitution substitution = new Substitution();
    private @Nullable Run run;
    private Result last = new Result(Rendering.EMPTY, KustomizeOptions.NONE, Rendering.EMPTY);

    public Renderer(RenderTools tools) {
        this.kustomize = new Kustomize(tools);
        this.plain = new PlainSource(kustomize);
    }

    public synchronized Rendering render(Tree tree, RenderRequest request) throws RenderException {
        KustomizeOptions options = request.kustomize();
        Rendering built;
        try {
            built = build(tree, request.path(), options);
        } catch (IOException e) {
            throw RenderException.retryable("the files could not be read or written: " + e.getMessage());
        }
        if (!built.equals(last.built()) || !options.equals(last.options())) {
            Rendering rendering =
                    Duplicates.remove(options.substitutes() ? substitution.apply(built, options.substitute()) : built);
            last = new Result(built, options, rendering.equals(last.rendering()) ? last.rendering() : rendering);
        }
        return last.rendering();
    }

    private Rendering build(Tree tree, String path, KustomizeOptions options) throws IOException, RenderException {
        ConfinedTree revision = new ConfinedTree(tree);
        String subject = "the path " + ConfinedTree.shown(path);
        Tree.Entry entry = revision.resolve("", path, subject)
                .orElseThrow(() -> new RenderException(
                        subject + " does not exist in this revision. Correct source.path, or commit the folder"));
        return switch (Source.of(revision, entry)) {
            case Source.Chart(String folder) ->
                throw new RenderException(ConfinedTree.child(folder, "Chart.yaml")
                        + ": Helm charts are not supported. Commit the output of helm template, and render that");
            case Source.Kustomization source -> kustomized(tree, source.folder(), null, options);
            case Source.Plain _ -> {
                Rendering objects = plain.render(tree, entry);
                String folder = entry.type() == Tree.Type.FOLDER ? entry.path() : ConfinedTree.parent(entry.path());
                yield options.needsKustomize() ? kustomized(tree, folder, objects, options) : objects;
            }
        };
    }

    /** Applies {@code options} to {@code objects}, or without any to the kustomization in {@code folder}. */
    private Rendering kustomized(Tree tree, String folder, @Nullable Rendering objects, KustomizeOptions options)
            throws IOException, RenderException {
        List<Object> arguments =
                Arrays.asList(folder, objects, options.patches(), options.components(), options.images());
        if (run == null
                || !run.arguments().equals(arguments)
                || !run.build().inputs().holdIn(tree)) {
            Build earlier = run == null ? null : run.build();
            run = new Run(
                    arguments,
                    objects == null
                            ? kustomize.build(tree, folder, options, earlier)
                            : kustomize.overlay(tree, folder, Duplicates.remove(objects), options, earlier));
        }
        return run.build().rendering();
    }
}
