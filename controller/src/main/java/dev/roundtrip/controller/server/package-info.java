@NullMarked
package dev.roundtrip.controller.server;

import org.jspecify.annotations.NullMarked;
