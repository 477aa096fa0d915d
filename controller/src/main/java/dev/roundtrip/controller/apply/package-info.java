/** Sends one manifest to the API server, as a write or a dry run, and analyses a refusal. */
@NullMarked
package dev.roundtrip.controller.apply;

import org.jspecify.annotations.NullMarked;
