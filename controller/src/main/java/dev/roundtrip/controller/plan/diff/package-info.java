@NullMarked
package dev.roundtrip.controller.plan.diff;

import org.jspecify.annotations.NullMarked;
