/** Loads Helm charts from Git, chart repositories and OCI registries. */
@NullMarked
package dev.roundtrip.renderer.chart;

import org.jspecify.annotations.NullMarked;
