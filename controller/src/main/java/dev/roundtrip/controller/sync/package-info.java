/** The controller. Each GitSync has one {@link SyncLoop}, whose {@link Mailbox} thread alone touches what is remembered for it. Whatever blocks runs on a worker, which reaches that state only through the mailbox. */
@NullMarked
package dev.roundtrip.controller.sync;

import org.jspecify.annotations.NullMarked;
