@NullMarked
package dev.roundtrip.controller.sync.journal;

import org.jspecify.annotations.NullMarked;
