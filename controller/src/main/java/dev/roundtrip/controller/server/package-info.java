/** The controller's process: standing by and leading, and running a loop for each GitSync of its shard. */
@NullMarked
package dev.roundtrip.controller.server;

import org.jspecify.annotations.NullMarked;
