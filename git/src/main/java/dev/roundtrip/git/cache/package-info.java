@NullMarked
package dev.roundtrip.git.cache;

import org.jspecify.annotations.NullMarked;
