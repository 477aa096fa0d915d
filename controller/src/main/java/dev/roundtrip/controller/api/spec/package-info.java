/** The spec of a GitSync, with the annotations from which the CRD is generated. */
@NullMarked
package dev.roundtrip.controller.api.spec;

import org.jspecify.annotations.NullMarked;
