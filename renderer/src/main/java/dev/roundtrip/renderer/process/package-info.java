@NullMarked
package dev.roundtrip.renderer.process;

import org.jspecify.annotations.NullMarked;
