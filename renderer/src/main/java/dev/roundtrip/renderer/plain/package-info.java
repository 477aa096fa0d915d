@NullMarked
package dev.roundtrip.renderer.plain;

import org.jspecify.annotations.NullMarked;
