/** The dashboard's server, whose page is in this package's resources. */
@NullMarked
package dev.roundtrip.controller.ui;

import org.jspecify.annotations.NullMarked;
