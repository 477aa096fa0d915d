package dev.roundtrip.controller.user;

import dev.roundtrip.controller.api.GitSync;
import dev.roundtrip.controller.api.Source;
import dev.roundtrip.controller.sync.Specs;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Ref;
import dev.roundtrip.git.Repositories;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.git.Resolution;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.SourceRepository;
import dev.roundtrip.renderer.Scratch;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** Looks a revision to roll back to up on the Git server, with the GitSync's credentials. */
record SourceCommits(Cluster cluster, GitSync sync) implements Rollbacks.Resolver {
    @Override
    public String resolve(String revision) throws IOException, GitException {
        Source source = sync.spec().source();
        try (Scratch scratch = Scratch.create();
                Repositories repositories = new Repositories(scratch.folder(), true)) {
            SourceRepository repository =
                    repositories.source(Specs.remote(sync, source.url(), source.secretRef(), cluster::data));
            for (Ref ref : List.of(new Ref.Tag(revision), new Ref.Branch(revision), new Ref.Commit(revision))) {
                if (repository.fetch(Set.of(ref)).get(ref) instanceof Resolution.Found(Revision found)) {
                    if (repository.tree(found.id()).find(".roundtrip.yaml").isPresent()) {
                        throw new Failure(revision + " is on the state branch, which is never deployed. " + choices());
                    }
                    return found.id();
                }
            }
        }
        throw new Failure(
                RepositoryUrl.display(source.url()) + " has no commit, tag or branch " + revision + ". " + choices());
    }

    private String choices() {
        return "Choose one from roundtrip log " + sync.name() + " --revisions";
    }
}
