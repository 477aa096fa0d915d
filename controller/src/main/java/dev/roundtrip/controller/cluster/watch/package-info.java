@NullMarked
package dev.roundtrip.controller.cluster.watch;

import org.jspecify.annotations.NullMarked;
