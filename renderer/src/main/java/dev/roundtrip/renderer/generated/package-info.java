@NullMarked
package dev.roundtrip.renderer.generated;

import org.jspecify.annotations.NullMarked;
