/** Renders plain folders, and reports which files a render used or skipped. */
@NullMarked
package dev.roundtrip.renderer.plain;

import org.jspecify.annotations.NullMarked;
