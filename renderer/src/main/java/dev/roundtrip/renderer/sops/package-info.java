/** Decrypts SOPS files with age keys. */
@NullMarked
package dev.roundtrip.renderer.sops;

import org.jspecify.annotations.NullMarked;
