@NullMarked
package dev.roundtrip.controller.sync.drift;

import org.jspecify.annotations.NullMarked;
