/**
 * Wires the parts of one GitSync's loop together, and runs its life from start to deletion. Each loop has one thread,
 * which alone uses its state. Whatever blocks runs on a worker, which reaches that state only through the mailbox.
 */
@NullMarked
package dev.roundtrip.controller.sync;

import org.jspecify.annotations.NullMarked;
