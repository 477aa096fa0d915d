/** Records GitSyncs on their state branches. Start at {@code StateBranches}. */
@NullMarked
package dev.roundtrip.writeback;

import org.jspecify.annotations.NullMarked;
