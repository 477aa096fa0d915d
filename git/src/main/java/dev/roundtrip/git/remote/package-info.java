@NullMarked
package dev.roundtrip.git.remote;

import org.jspecify.annotations.NullMarked;
