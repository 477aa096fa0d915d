package dev.roundtrip.git.remote;

import dev.roundtrip.git.GitException;
import dev.roundtrip.git.Ref;
import dev.roundtrip.git.SemverRange;
import dev.roundtrip.git.Version;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.eclipse.jgit.lib.Constants;
import org.eclipse.jgit.lib.ObjectId;

/** The refs that a server offers, and what a {@link Ref} means among them. */
public final class Advertisement {
    /**
     * @param id what to ask the server for, which may be a tag object
     * @param commit what that points to
     * @param name the ref's full name
     */
    public record Tip(ObjectId id, ObjectId commit, String name, String branch) {}

    private static final int NAMES_SHOWN = 10;

    private final Map<String, org.eclipse.jgit.lib.Ref> refs;
    private final String url;

    Advertisement(Map<String, org.eclipse.jgit.lib.Ref> refs, String url) {
        this.refs = refs;
        this.url = url;
    }

    public Optional<Tip> branch(String name) {
        return tip(Constants.R_HEADS + name, name);
    }

    /**
     * What a ref may mean. Only a range can have several candidates, which are tags of equal version.
     *
     * @throws GitException also for a {@link Ref.Commit} that is not the tip of a branch or tag, though the server may
     *     have it
     */
    public List<Tip> resolve(Ref ref) throws GitException {
        if (refs.values().stream().allMatch(offered -> offered.getObjectId() == null)) {
            throw new GitException(url + " is an empty repository. Push a commit to it.");
        }
        return switch (ref) {
            case Ref.DefaultBranch() ->
                List.of(defaultBranch()
                        .orElseThrow(() -> new GitException(
                                "The default branch of " + url + " does not exist. Set source.branch. " + branches())));
            case Ref.Branch(String name) ->
                List.of(branch(name)
                        .orElseThrow(() -> new GitException(url + " has no branch \"" + name
                                + "\". Push it, or correct source.branch. " + branches())));
            case Ref.Tag(String name) ->
                List.of(tag(name)
                        .orElseThrow(() -> new GitException(
                                url + " has no tag \"" + name + "\". Push it, or correct source.tag. " + tags())));
            case Ref.Semver(String range) -> highestIn(range);
            case Ref.Commit(String hash) ->
                List.of(tipStartingWith(hash)
                        .orElseThrow(() -> new GitException(url + " has no commit " + hash
                                + (ObjectId.isId(hash)
                                        ? ". Push it, or correct source.commit."
                                        : " on its default branch or under a tag. Give the full hash."))));
        };
    }

    /**
     * A short tag is often a date, a build or a moving alias such as {@code v2}. So one of two numbers counts only if no
     * tag of three is in the range, and one of a single number never does.
     */
    private List<Tip> highestIn(String range) throws GitException {
        SemverRange parsed = SemverRange.parse(range);
        List<String> admitted =
                names(Constants.R_TAGS).stream().filter(parsed::matches).toList();
        int numbers = admitted.stream().anyMatch(name -> Version.numbersIn(name) == 3) ? 3 : 2;
        List<String> versions = admitted.stream()
                .filter(name -> Version.numbersIn(name) == numbers)
                .toList();
        List<Tip> highest = parsed.highest(versions).stream()
                .flatMap(version -> tag(version.text()).stream())
                .toList();
        if (highest.isEmpty()) {
            throw new GitException(url + " has no tag in the range \"" + range
                    + "\". Push one, or widen source.semver. A tag needs at least two numbers, and prereleases count"
                    + " only if the range names one. " + tags());
        }
        return highest;
    }

    Optional<Tip> tipStartingWith(String hash) {
        String prefix = hash.toLowerCase(Locale.ROOT);
        return Stream.concat(
                        names(Constants.R_HEADS).stream().map(this::branch),
                        names(Constants.R_TAGS).stream().map(this::tag))
                .flatMap(Optional::stream)
                .filter(tip -> tip.commit().name().startsWith(prefix))
                .findFirst();
    }

    /** Where to search for a commit. Other branches are left out, since any of them may be a state branch. */
    public List<ObjectId> searchTips() {
        return Stream.concat(
                        Stream.of(defaultBranch()),
                        names(Constants.R_TAGS).stream().map(this::tag))
                .flatMap(Optional::stream)
                .map(Tip::id)
                .toList();
    }

    Optional<Tip> defaultBranch() {
        org.eclipse.jgit.lib.Ref head = refs.get(Constants.HEAD);
        if (head == null || head.getObjectId() == null) {
            return Optional.empty();
        }
        String target = head.getLeaf().getName();
        if (target.startsWith(Constants.R_HEADS)) {
            return tip(Constants.HEAD, target.substring(Constants.R_HEADS.length()));
        }
        // Some servers give only the commit of HEAD.
        return names(Constants.R_HEADS).stream()
                .flatMap(name -> branch(name).stream())
                .filter(tip -> tip.id().equals(head.getObjectId()))
                .findFirst()
                .or(() -> tip(Constants.HEAD, ""));
    }

    private Optional<Tip> tag(String name) {
        return tip(Constants.R_TAGS + name, "");
    }

    private Optional<Tip> tip(String name, String branch) {
        org.eclipse.jgit.lib.Ref ref = refs.get(name);
        if (ref == null || ref.getObjectId() == null) {
            return Optional.empty();
        }
        ObjectId peeled = ref.getPeeledObjectId();
        return Optional.of(new Tip(ref.getObjectId(), peeled == null ? ref.getObjectId() : peeled, name, branch));
    }

    private List<String> names(String prefix) {
        return refs.keySet().stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .sorted()
                .toList();
    }

    private String branches() {
        return some("branches", names(Constants.R_HEADS));
    }

    private String tags() {
        return some("tags", names(Constants.R_TAGS).reversed());
    }

    private static String some(String what, List<String> names) {
        if (names.isEmpty()) {
            return "It has no " + what + ".";
        }
        int more = names.size() - NAMES_SHOWN;
        return "Its " + what + ": "
                + String.join(", ", names.stream().limit(NAMES_SHOWN).toList())
                + (more > 0 ? " and " + more + " more." : ".");
    }
}
