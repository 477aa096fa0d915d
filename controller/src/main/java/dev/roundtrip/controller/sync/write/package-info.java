@NullMarked
package dev.roundtrip.controller.sync.write;

import org.jspecify.annotations.NullMarked;
