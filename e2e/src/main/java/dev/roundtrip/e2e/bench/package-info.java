/** Measures the built distribution on a real control plane, against kubectl and Flux. */
@NullMarked
package dev.roundtrip.e2e.bench;

import org.jspecify.annotations.NullMarked;
