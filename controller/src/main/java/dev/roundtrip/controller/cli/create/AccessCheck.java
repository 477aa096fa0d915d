package dev.roundtrip.controller.cli.create;

import dev.roundtrip.controller.api.spec.GitSyncSpec;
import dev.roundtrip.controller.user.Failure;
import dev.roundtrip.git.GitException;
import dev.roundtrip.git.RepositoryUrl;
import dev.roundtrip.git.Revision;
import dev.roundtrip.git.Tree;
import dev.roundtrip.git.cache.Repositories;
import dev.roundtrip.git.remote.Remote;
import dev.roundtrip.git.remote.Visibility;
import dev.roundtrip.git.remote.VisibilityProbe;
import dev.roundtrip.renderer.process.TempFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Tries a GitSync's repositories from the user's machine, before the GitSync exists. */
record AccessCheck(GitSyncSpec spec, Remote source, Remote state) {
    /** Returns warnings. */
    List<String> run() throws IOException, GitException {
        try (TempFolder scratch = TempFolder.create();
                Repositories repositories = new Repositories(scratch.folder(), true)) {
            Revision revision = checkRead(repositories);
            List<String> warnings = new ArrayList<>();
            if (!hasPath(repositories, revision)) {
                warnings.add("commit " + Revision.shortId(revision.id()) + " has no "
                        + spec.source().path() + ". Push it, or correct spec.source.path");
            }
            if (spec.state().enabled()) {
                checkPush(repositories, revision);
                if (!spec.state().allowPublic()) {
                    checkPrivate().ifPresent(warnings::add);
                }
            }
            return warnings;
        }
    }

    private Optional<String> checkPrivate() {
        return switch (new VisibilityProbe(state).ask()) {
            case Visibility.Private _ -> Optional.empty();
            case Visibility.Public(String url) ->
                Optional.of("anyone can read " + url + " without logging in, so nothing will be recorded there."
                        + " Make it private, name a private repository with --state-url, or add --state-allow-public");
            case Visibility.Unknown(String cause) ->
                Optional.of("cannot tell whether anyone can read " + state
                        + ", and the controller records nothing until it can. " + cause);
        };
    }

    private Revision checkRead(Repositories repositories) {
        try {
            return repositories.checkRead(source, spec.source().ref());
        } catch (GitException e) {
            // Git's messages speak of a Secret's keys, which here are flags.
            boolean aboutKeys =
                    Stream.of("Secret", "credentials", "known_hosts").anyMatch(e.getMessage()::contains);
            throw new Failure(e.getMessage()
                    + (aboutKeys
                            ? " (Credentials go in --password-file, or for SSH in --identity-file and --known-hosts-file, and a private CA in --ca-file.)"
                            : " (--skip-checks creates the GitSync regardless.)"));
        }
    }

    /** A link on the way gets the benefit of the doubt: the renderer follows it, and a tree does not. */
    private boolean hasPath(Repositories repositories, Revision revision) throws IOException, GitException {
        Tree tree = repositories.source(source).tree(revision.id());
        String path = "";
        for (String name : spec.source().path().split("/", -1)) {
            if (name.isEmpty() || name.equals(".")) {
                continue;
            }
            path = path.isEmpty() ? name : path + "/" + name;
            Optional<Tree.Entry> entry = tree.find(path);
            if (entry.isEmpty() || entry.get().type() != Tree.Type.FOLDER) {
                return entry.isPresent();
            }
        }
        return true;
    }

    private void checkPush(Repositories repositories, Revision revision) {
        if (RepositoryUrl.identity(state.url()).equals(RepositoryUrl.identity(source.url()))
                && spec.state().branch().equals(revision.branch())) {
            throw new Failure("the state branch cannot be the source branch " + revision.branch()
                    + ". Choose another with --state-branch");
        }
        try {
            repositories.checkPush(state);
        } catch (GitException e) {
            throw new Failure("cannot push the state branch. " + e.getMessage()
                    + " To keep a read-only key for the source, add --state-password-file or --state-identity-file with a key that may push, and"
                    + " --state-url for another repository; or record nothing, with --no-state.");
        }
    }
}
