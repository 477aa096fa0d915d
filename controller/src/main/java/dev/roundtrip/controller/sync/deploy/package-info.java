@NullMarked
package dev.roundtrip.controller.sync.deploy;

import org.jspecify.annotations.NullMarked;
