/**
 * What happens within one GitSync's loop, as values. A class tells the packages above it about a change by publishing
 * one.
 */
@NullMarked
package dev.roundtrip.controller.event;

import org.jspecify.annotations.NullMarked;
