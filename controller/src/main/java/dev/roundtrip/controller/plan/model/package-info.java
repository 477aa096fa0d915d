@NullMarked
package dev.roundtrip.controller.plan.model;

import org.jspecify.annotations.NullMarked;
