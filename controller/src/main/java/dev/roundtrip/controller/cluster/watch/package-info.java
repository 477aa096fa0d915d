/** Watches that all GitSyncs share, and that cache no objects. */
@NullMarked
package dev.roundtrip.controller.cluster.watch;

import org.jspecify.annotations.NullMarked;
