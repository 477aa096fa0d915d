package dev.roundtrip.writeback.push;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Why a host refused a push, as far as its words tell. Git's protocol has no code for that. */
public enum RefusalCause {
    /** The commits hold something that the host does not take, such as a secret or a large file. */
    CONTENT,
    /** It would refuse any commit of ours: the branch is protected, a right is missing, or the host is in trouble. */
    ACCESS,
    /** A hook declined in words of its own. */
    UNCLEAR;

    /** Hooks run in a chain, so a scanner that found nothing may speak before the hook that declines. */
    private static final Pattern ALL_CLEAR = Pattern.compile(
            "\\b(no|0) (leaks found|secrets? detected)|leaks found: 0\\b|push protection:? (passed|skipped)");

    /** GitHub's code GH013 is not here, since it stands for any rule, also one that protects the branch. */
    private static final List<String> OF_CONTENT = List.of(
            "push protection",
            "cannot contain secrets",
            "secret detected",
            "secrets detected",
            "leaks found",
            "gh001",
            "gh009",
            "file size limit",
            "maximum file size",
            "too large",
            "larger than the allowed size");

    private static final List<String> OF_ACCESS = List.of(
            "protected branch",
            "protected ref",
            "branch is protected",
            "creations being restricted",
            "through a pull request",
            "through pull requests",
            "required status check",
            "not allowed to push",
            "permission denied",
            "write access",
            "verified signature",
            "must be signed",
            "unverified commit",
            "committer's email",
            "author's email",
            "cannot lock",
            "failed to lock",
            "failed to update ref",
            "is read-only",
            "read-only instance");

    private static final List<String> OF_OUTAGE = List.of(
            "internal server error",
            "internal api",
            "service unavailable",
            "temporarily unavailable",
            "for maintenance",
            "maintenance mode",
            "no space left",
            "rate limit exceeded",
            "timed out",
            "try again later");

    /** A hook may speak of rights and mean content, as in "not allowed to push passwords". A path does not count. */
    private static final Pattern HINT_OF_CONTENT = Pattern.compile(
            "(?<![/\\w-])(secret|password|token|credential|(private|api|access) key|sensitive|larger than|file size)");

    /**
     * A host may name several broken rules at once. The content then has to go, whatever else is wrong. But a scanner that
     * is out of order may name itself without having found anything.
     */
    public static RefusalCause of(String words) {
        String text = ALL_CLEAR.matcher(words.toLowerCase(Locale.ROOT)).replaceAll("");
        boolean outage = OF_OUTAGE.stream().anyMatch(text::contains);
        if (OF_CONTENT.stream().anyMatch(text::contains)) {
            return outage ? UNCLEAR : CONTENT;
        }
        boolean access = outage || OF_ACCESS.stream().anyMatch(text::contains);
        return access && !HINT_OF_CONTENT.matcher(text).find() ? ACCESS : UNCLEAR;
    }
}
