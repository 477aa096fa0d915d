@NullMarked
package dev.roundtrip.git.signing;

import org.jspecify.annotations.NullMarked;
