package dev.roundtrip.controller.kubeconfig;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Sends one request to an OIDC issuer. It follows no redirect, and has a timeout. */
public interface IssuerClient {
    /** @throws IOException with a message in plain words */
    HttpResponse<byte[]> send(Endpoint server, HttpRequest.Builder request) throws IOException;
}
