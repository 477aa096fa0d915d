@NullMarked
package dev.roundtrip.controller.checkpoint;

import org.jspecify.annotations.NullMarked;
