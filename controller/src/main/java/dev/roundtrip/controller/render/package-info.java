@NullMarked
package dev.roundtrip.controller.render;

import org.jspecify.annotations.NullMarked;
