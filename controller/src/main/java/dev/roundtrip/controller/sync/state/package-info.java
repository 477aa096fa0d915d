@NullMarked
package dev.roundtrip.controller.sync.state;

import org.jspecify.annotations.NullMarked;
