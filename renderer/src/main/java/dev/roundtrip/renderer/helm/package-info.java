/** Renders a chart by running Helm. */
@NullMarked
package dev.roundtrip.renderer.helm;

import org.jspecify.annotations.NullMarked;
