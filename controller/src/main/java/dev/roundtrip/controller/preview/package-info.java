@NullMarked
package dev.roundtrip.controller.preview;

import org.jspecify.annotations.NullMarked;
