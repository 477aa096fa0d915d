@NullMarked
package dev.roundtrip.renderer.limits;

import org.jspecify.annotations.NullMarked;
