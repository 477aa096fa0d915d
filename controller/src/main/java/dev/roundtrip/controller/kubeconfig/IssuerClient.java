package dev.roundtrip.controller.kubeconfig;

import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Sends one request to a server that is not the cluster's. It follows no redirect, and waits for a limited time. */
public interface IssuerClient {
    /** @throws IOException with a message in plain words */
    HttpResponse<byte[]> send(Endpoint server, HttpRequest.Builder request) throws IOException;
}
