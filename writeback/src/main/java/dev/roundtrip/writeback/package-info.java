/** The state branch: what is told to it, how that is redacted, and how it becomes files, commits and pushes. */
@NullMarked
package dev.roundtrip.writeback;

import org.jspecify.annotations.NullMarked;
