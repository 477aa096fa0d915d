/** What {@code deploy/demo} runs. */
@NullMarked
package dev.roundtrip.e2e.demo;

import org.jspecify.annotations.NullMarked;
