/** File trees, revisions, refs and the other values that the Git packages share. */
@NullMarked
package dev.roundtrip.git;

import org.jspecify.annotations.NullMarked;
