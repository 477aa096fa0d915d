@NullMarked
package dev.roundtrip.controller.plan.restore;

import org.jspecify.annotations.NullMarked;
