@NullMarked
package dev.roundtrip.renderer.chart;

import org.jspecify.annotations.NullMarked;
