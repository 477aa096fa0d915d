@NullMarked
package dev.roundtrip.controller.sync.observe;

import org.jspecify.annotations.NullMarked;
