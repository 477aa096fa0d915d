@NullMarked
package dev.roundtrip.controller.sync.run;

import org.jspecify.annotations.NullMarked;
