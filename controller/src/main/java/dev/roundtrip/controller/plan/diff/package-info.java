/** Compares, merges and patches JSON objects without a schema. */
@NullMarked
package dev.roundtrip.controller.plan.diff;

import org.jspecify.annotations.NullMarked;
