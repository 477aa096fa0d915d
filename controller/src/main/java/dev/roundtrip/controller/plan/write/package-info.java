/** Works out what to send so that an update gives the same object as a first deploy, without I/O or a clock. */
@NullMarked
package dev.roundtrip.controller.plan.write;

import org.jspecify.annotations.NullMarked;
