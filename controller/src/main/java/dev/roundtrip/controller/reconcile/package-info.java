@NullMarked
package dev.roundtrip.controller.reconcile;

import org.jspecify.annotations.NullMarked;
