package dev.roundtrip.writeback.push;

import java.util.Map;

/**
 * A push that the host refused.
 *
 * @param message for status and the log. It quotes nothing that was pushed
 * @param trees each folder that the push changed, with the tree id that it would have had
 */
record RefusedPush(RefusalCause cause, String message, Map<TrackedFolder, String> trees) {}
