@NullMarked
package dev.roundtrip.controller.apply;

import org.jspecify.annotations.NullMarked;
