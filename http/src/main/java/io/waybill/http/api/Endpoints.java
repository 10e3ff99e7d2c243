package io.waybill.http.api;

import io.vertx.core.buffer.Buffer;
import io.waybill.core.engine.GroupAction;
import io.waybill.core.message.Destination.Kind;
import io.waybill.http.call.Call;
import io.waybill.http.call.Fields;
import io.waybill.http.call.ServedBroker;
import io.waybill.http.call.Threads;
import io.waybill.http.messaging.Leases;
import io.waybill.http.messaging.Sends;
import io.waybill.http.metrics.Scrapes;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** The API's routes, with the parameters of each. A test holds this table and openapi.json to each other. */
final class Endpoints {

    private static final String V1 = "/api/v1";
    private static final String QUEUE = V1 + "/queues/{name}";
    private static final String TOPIC = V1 + "/topics/{name}";
    private static final String SELECTION = "group selector id reason origin max";

    private final List<Endpoint> table = new ArrayList<>();
    private final Inspection inspection;
    private final Operations operations;
    private final Sends sends;
    private final Leases leases;

    private Endpoints(Threads threads, ServedBroker broker) {
        inspection = new Inspection(threads, broker);
        operations = new Operations(threads);
        sends = new Sends(threads);
        leases = new Leases(threads);
    }

    static List<Endpoint> of(Threads threads, ServedBroker broker) {
        Endpoints endpoints = new Endpoints(threads, broker);
        endpoints.broker(threads, new Search(threads, broker.finder()), new Scrapes(threads, broker));
        endpoints.queues();
        endpoints.topics();
        endpoints.clients();
        return List.copyOf(endpoints.table);
    }

    private void broker(Threads threads, Search search, Scrapes scrapes) {
        add("GET", "/metrics", "", scrapes::scrape);
        add("GET", V1 + "/overview", "", inspection::overview);
        add("GET", V1 + "/messages", Search.PARAMETERS + " " + Endpoint.ANY_PROPERTY, search::find);
        add("GET", V1 + "/events", "destination", search::follow);
        add(
                "GET",
                V1 + "/openapi.json",
                "",
                call -> threads.onWorker(Endpoints::document).compose(json -> call.answer(200, Call.JSON, json)));
    }

    private void queues() {
        add("GET", V1 + "/queues", "system", inspection::queues);
        add("GET", QUEUE, "", inspection::queue);
        destination(QUEUE, Kind.QUEUE);
        add("POST", QUEUE + "/receive", "waitMs leaseMs selector", call -> leases.receive(call, Kind.QUEUE));
        add("GET", QUEUE + "/messages", "from limit previewBytes", inspection::browse);
        add("GET", QUEUE + "/dead-letters", "", inspection::deadLetters);
        add("POST", QUEUE + "/purge", SELECTION, operations::purge);
        add("POST", QUEUE + "/move", "to " + SELECTION, operations::move);
        add("POST", QUEUE + "/redrive", SELECTION, operations::redrive);
        add("GET", QUEUE + "/groups", "limit", inspection::groups);
        for (GroupAction action : GroupAction.values()) {
            add("POST", QUEUE + "/groups/{group}/" + Fields.word(action), "", call -> operations.act(call, action));
        }
    }

    private void topics() {
        add("GET", V1 + "/topics", "system", inspection::topics);
        add("GET", TOPIC, "", inspection::topic);
        destination(TOPIC, Kind.TOPIC);
        add(
                "POST",
                TOPIC + "/receive",
                "waitMs leaseMs selector subscription",
                call -> leases.receive(call, Kind.TOPIC));
        add("GET", V1 + "/subscriptions", "", inspection::subscriptions);
        add("DELETE", V1 + "/subscriptions/{clientId}/{name}", "", operations::deleteSubscription);
    }

    private void destination(String path, Kind kind) {
        add("PUT", path, "", call -> operations.create(call, kind));
        add("DELETE", path, "", call -> operations.delete(call, kind));
        add("POST", path + "/messages", "", call -> sends.send(call, kind));
        add("POST", path + "/pause", "side", call -> operations.pause(call, kind, true));
        add("POST", path + "/resume", "side", call -> operations.pause(call, kind, false));
    }

    private void clients() {
        add("POST", V1 + "/leases/{lease}/ack", "", leases::acknowledge);
        add("POST", V1 + "/leases/{lease}/reject", "cause", leases::reject);
        add("GET", V1 + "/consumers", "", inspection::consumers);
        add("GET", V1 + "/connections", "", inspection::connections);
    }

    private void add(String method, String path, String parameters, Endpoint.Action action) {
        List<String> names = parameters.isEmpty() ? List.of() : List.of(parameters.split(" ", -1));
        table.add(new Endpoint(method, List.of(path.split("/", -1)), names, action));
    }

    private static Buffer document() throws IOException {
        try (InputStream in = Endpoints.class.getResourceAsStream("/io/waybill/http/openapi.json")) {
            return Buffer.buffer(Objects.requireNonNull(in, "openapi.json").readAllBytes());
        }
    }
}
