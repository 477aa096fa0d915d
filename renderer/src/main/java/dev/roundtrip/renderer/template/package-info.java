/** Rewrites a chart's templates so that Helm logs its random calls and lookups, and can be given their results. */
@NullMarked
package dev.roundtrip.renderer.template;

import org.jspecify.annotations.NullMarked;
