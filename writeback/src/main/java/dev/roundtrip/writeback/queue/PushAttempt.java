package dev.roundtrip.writeback.queue;

/**
 * A push whose outcome is not known yet. If the branch turns out to hold {@code head}, its commits are not made again.
 *
 * @param base the tip that it was built on, or empty for a new branch
 * @param tree the folder's tree id in {@code head}
 * @param last the queue number of the folder's last commit in it
 */
public record PushAttempt(String base, String head, String tree, long last) {}
