@NullMarked
package dev.roundtrip.controller.plan.order;

import org.jspecify.annotations.NullMarked;
