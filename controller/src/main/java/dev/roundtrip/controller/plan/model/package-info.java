/** What is known about one object: its manifest, kept fields, drift, holds and field managers. */
@NullMarked
package dev.roundtrip.controller.plan.model;

import org.jspecify.annotations.NullMarked;
