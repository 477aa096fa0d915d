/** Bare repositories in the data folder, which are fetched into, read, committed to and pushed. */
@NullMarked
package dev.roundtrip.git.cache;

import org.jspecify.annotations.NullMarked;
