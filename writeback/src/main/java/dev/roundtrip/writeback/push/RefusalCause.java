package dev.roundtrip.writeback.push;

import java.util.Locale;
import java.util.regex.Pattern;

/** Why a host refused a push. Git's protocol has no code for that, so it is inferred from the host's message. */
enum RefusalCause {
    /** The commits hold something that the host does not accept, such as a secret or a large file. */
    CONTENT,
    /** The host would refuse any commit: the branch is protected, a permission is missing, or there is an outage. */
    ACCESS,
    /** A hook declined with a message that is not recognised. */
    UNCLEAR;

    /** Hooks run in a chain, so a scanner may report that it found nothing before another hook declines. */
    private static final Pattern ALL_CLEAR = Pattern.compile(
            "\\b(no|0) (leaks found|secrets? detected)|leaks found: 0\\b|push protection:? (passed|skipped)");

    /** GitHub's code GH013 is left out, because it is used for every rule, including branch protection. */
    private static final Pattern OF_CONTENT = Pattern.compile("push protection|cannot contain secrets|secret detected"
            + "|secrets detected|leaks found|gh001|gh009|file size limit|maximum file size|too large"
            + "|larger than the allowed size");

    private static final Pattern OF_ACCESS = Pattern.compile("protected branch|protected ref|branch is protected"
            + "|creations being restricted|through a pull request|through pull requests|required status check"
            + "|not allowed to push|permission denied|write access|verified signature|must be signed"
            + "|unverified commit|committer's email|author's email|cannot lock|failed to lock"
            + "|failed to update ref|is read-only|read-only instance");

    private static final Pattern OF_OUTAGE = Pattern.compile("internal server error|internal api|service unavailable"
            + "|temporarily unavailable|for maintenance|maintenance mode|no space left|rate limit exceeded"
            + "|timed out|try again later");

    /** Catches messages such as "not allowed to push passwords", which are about content. Paths do not match. */
    private static final Pattern HINT_OF_CONTENT = Pattern.compile(
            "(?<![/\\w-])(secret|password|token|credential|(private|api|access) key|sensitive|larger than|file size)");

    /**
     * If the host lists several broken rules, content comes first, because that has to be removed in any case. But
     * during an outage, a scanner may be named although it found nothing.
     */
    static RefusalCause of(String words) {
        String text = ALL_CLEAR.matcher(words.toLowerCase(Locale.ROOT)).replaceAll("");
        boolean outage = OF_OUTAGE.matcher(text).find();
        if (OF_CONTENT.matcher(text).find()) {
            return outage ? UNCLEAR : CONTENT;
        }
        boolean access = outage || OF_ACCESS.matcher(text).find();
        return access && !HINT_OF_CONTENT.matcher(text).find() ? ACCESS : UNCLEAR;
    }
}
