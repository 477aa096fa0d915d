@NullMarked
package dev.roundtrip.controller.source;

import org.jspecify.annotations.NullMarked;
