@NullMarked
package dev.roundtrip.controller.fleet;

import org.jspecify.annotations.NullMarked;
