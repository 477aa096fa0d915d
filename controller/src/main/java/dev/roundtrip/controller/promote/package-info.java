/** Writes values that the cluster holds into the source's files, and proves each edit by rendering again. */
@NullMarked
package dev.roundtrip.controller.promote;

import org.jspecify.annotations.NullMarked;
