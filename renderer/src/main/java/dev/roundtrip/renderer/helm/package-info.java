@NullMarked
package dev.roundtrip.renderer.helm;

import org.jspecify.annotations.NullMarked;
