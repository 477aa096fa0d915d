/** Renders a chart against the cluster, which decides between install and upgrade and supplies the generated values. */
@NullMarked
package dev.roundtrip.controller.release;

import org.jspecify.annotations.NullMarked;
