/** Watches the cluster, and turns each watch event into a change of the loop's state. */
@NullMarked
package dev.roundtrip.controller.sync.observe;

import org.jspecify.annotations.NullMarked;
