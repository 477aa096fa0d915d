/** Reads kubeconfigs as kubectl does: which server, through which proxy, with what TLS, and as whom. */
@NullMarked
package dev.roundtrip.controller.kubeconfig;

import org.jspecify.annotations.NullMarked;
