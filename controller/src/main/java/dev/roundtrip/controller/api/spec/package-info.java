@NullMarked
package dev.roundtrip.controller.api.spec;

import org.jspecify.annotations.NullMarked;
