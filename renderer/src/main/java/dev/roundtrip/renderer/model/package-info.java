/** The requests and results of a render. */
@NullMarked
package dev.roundtrip.renderer.model;

import org.jspecify.annotations.NullMarked;
