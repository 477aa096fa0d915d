@NullMarked
package dev.roundtrip.git.net;

import org.jspecify.annotations.NullMarked;
