/** The clusters that the controller works with: its own, and the one that each GitSync deploys to. */
@NullMarked
package dev.roundtrip.controller.cluster.target;

import org.jspecify.annotations.NullMarked;
