/** Tells the outside how a GitSync is doing: its status, its metrics, and commit statuses on the Git host. */
@NullMarked
package dev.roundtrip.controller.sync.report;

import org.jspecify.annotations.NullMarked;
