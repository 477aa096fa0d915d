/** Taking Roundtrip off a cluster, with the apps left as they run. */
@NullMarked
package dev.roundtrip.controller.uninstall;

import org.jspecify.annotations.NullMarked;
