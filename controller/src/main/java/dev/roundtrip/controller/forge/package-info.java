/** Posts commit statuses to GitHub and Gitea, in the background and within their rate limits. */
@NullMarked
package dev.roundtrip.controller.forge;

import org.jspecify.annotations.NullMarked;
