@NullMarked
package dev.roundtrip.renderer.files;

import org.jspecify.annotations.NullMarked;
