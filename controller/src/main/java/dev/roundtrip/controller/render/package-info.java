/** Turns a snapshot of the source into the objects that the cluster should have. */
@NullMarked
package dev.roundtrip.controller.render;

import org.jspecify.annotations.NullMarked;
