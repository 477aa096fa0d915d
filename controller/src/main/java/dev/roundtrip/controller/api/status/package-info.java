@NullMarked
package dev.roundtrip.controller.api.status;

import org.jspecify.annotations.NullMarked;
