/** Signs commits with SSH keys, and verifies SSH and PGP signatures. */
@NullMarked
package dev.roundtrip.git.signing;

import org.jspecify.annotations.NullMarked;
