@NullMarked
package dev.roundtrip.controller.cluster.target;

import org.jspecify.annotations.NullMarked;
