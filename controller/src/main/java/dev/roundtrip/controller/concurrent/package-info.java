@NullMarked
package dev.roundtrip.controller.concurrent;

import org.jspecify.annotations.NullMarked;
