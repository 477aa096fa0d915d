/** Read-only views for the commands and the dashboard: what the checkpoint holds, and what a deploy would do. */
@NullMarked
package dev.roundtrip.controller.preview;

import org.jspecify.annotations.NullMarked;
