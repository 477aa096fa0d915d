/** What a controller needs for any custom resource of ours: its watch, finalizer, status and Events. */
@NullMarked
package dev.roundtrip.controller.reconcile;

import org.jspecify.annotations.NullMarked;
