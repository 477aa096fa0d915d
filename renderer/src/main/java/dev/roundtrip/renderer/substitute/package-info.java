@NullMarked
package dev.roundtrip.renderer.substitute;

import org.jspecify.annotations.NullMarked;
