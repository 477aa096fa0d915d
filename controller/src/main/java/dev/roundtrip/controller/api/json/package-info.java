@NullMarked
package dev.roundtrip.controller.api.json;

import org.jspecify.annotations.NullMarked;
