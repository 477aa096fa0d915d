@NullMarked
package dev.roundtrip.renderer.sops;

import org.jspecify.annotations.NullMarked;
