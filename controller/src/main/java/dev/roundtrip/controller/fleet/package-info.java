/** What GitSyncs know about each other: who owns which object, who depends on whom, and which shard serves each. */
@NullMarked
package dev.roundtrip.controller.fleet;

import org.jspecify.annotations.NullMarked;
