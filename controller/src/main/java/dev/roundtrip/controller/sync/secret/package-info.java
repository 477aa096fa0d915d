@NullMarked
package dev.roundtrip.controller.sync.secret;

import org.jspecify.annotations.NullMarked;
