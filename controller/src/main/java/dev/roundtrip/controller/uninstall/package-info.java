/** Removes Roundtrip from a cluster and leaves the apps running. */
@NullMarked
package dev.roundtrip.controller.uninstall;

import org.jspecify.annotations.NullMarked;
