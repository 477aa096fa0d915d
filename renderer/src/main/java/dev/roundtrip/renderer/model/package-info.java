@NullMarked
package dev.roundtrip.renderer.model;

import org.jspecify.annotations.NullMarked;
