@NullMarked
package dev.roundtrip.controller.plan.ownership;

import org.jspecify.annotations.NullMarked;
