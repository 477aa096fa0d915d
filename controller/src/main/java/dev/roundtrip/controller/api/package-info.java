/** The GitSync resource, from which the CRD is generated, and the annotations and conditions that go with it. */
@NullMarked
package dev.roundtrip.controller.api;

import org.jspecify.annotations.NullMarked;
