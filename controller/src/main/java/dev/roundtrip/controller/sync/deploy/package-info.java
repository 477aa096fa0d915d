/** Decides when to deploy, and takes one attempt from a fetched commit through rendering and planning to its result. */
@NullMarked
package dev.roundtrip.controller.sync.deploy;

import org.jspecify.annotations.NullMarked;
