/** Measures the built distribution on a real control plane, beside what it is compared with. */
@NullMarked
package dev.roundtrip.e2e.bench;

import org.jspecify.annotations.NullMarked;
