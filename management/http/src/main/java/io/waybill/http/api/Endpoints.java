package io.waybill.http.api;

import io.vertx.core.buffer.Buffer;
import io.waybill.cluster.ClusterNode;
import io.waybill.core.engine.GroupAction;
import io.waybill.core.message.Destination.Kind;
import io.waybill.core.port.Rights.Right;
import io.waybill.http.call.Call;
import io.waybill.http.call.Fields;
import io.waybill.http.call.ServedBroker;
import io.waybill.http.call.Threads;
import io.waybill.http.login.SessionCookie;
import io.waybill.http.messaging.Leases;
import io.waybill.http.messaging.Sends;
import io.waybill.http.metrics.Scrapes;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The API's routes, with the parameters of each and what it needs. A test holds this table and openapi.json to each other. */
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
        sends = new Sends(threads, broker.inbound());
        leases = new Leases(threads);
    }

    static List<Endpoint> ofNode(ClusterOperations cluster, SessionCookie cookie) {
        String member = V1 + "/cluster/members/{node}";
        return List.of(
                endpoint("GET", "/metrics", "", Need.LOGIN, cluster::scrape),
                endpoint("GET", V1 + "/cluster", "", Need.LOGIN, cluster::status),
                endpoint("POST", member, "address", Need.OPERATOR, cluster::add),
                endpoint("DELETE", member, "", Need.OPERATOR, cluster::remove),
                endpoint("POST", V1 + "/cluster/leader", "node", Need.OPERATOR, cluster::handOver),
                endpoint("GET", V1 + "/session", "", Need.LOGIN, cookie::show),
                endpoint("POST", V1 + "/session", "", Need.LOGIN, cookie::begin),
                endpoint("DELETE", V1 + "/session", "", Need.LOGIN, cookie::end));
    }

    static List<Endpoint> ofBroker(Threads threads, ServedBroker broker, @Nullable ClusterNode cluster) {
        Endpoints endpoints = new Endpoints(threads, broker);
        endpoints.broker(
                threads,
                new Search(threads, broker.finder(), broker.inquiries()),
                new Scrapes(threads, broker, cluster));
        endpoints.queues();
        endpoints.topics();
        endpoints.clients();
        endpoints.flows(new FlowOperations(threads, broker.flows()));
        endpoints.network(new Bridges(threads, broker.inquiries()));
        endpoints.add("POST", V1 + "/backup", "", Backups.NEED, new Backups(threads, broker.backups())::stream);

        return List.copyOf(endpoints.table);
    }

    private void broker(Threads threads, Search search, Scrapes scrapes) {
        add("GET", "/metrics", "", Need.LOGIN, scrapes::scrape);
        add("GET", V1 + "/overview", "", Need.LOGIN, inspection::overview);
        add("GET", V1 + "/messages", Search.PARAMETERS + " " + Endpoint.ANY_PROPERTY, Need.LOGIN, search::find);
        add("GET", V1 + "/events", "destination", Need.LOGIN, search::follow);
        add(
                "GET",
                V1 + "/openapi.json",
                "",
                Need.LOGIN,
                call -> threads.onWorker(Endpoints::document).compose(json -> call.answer(200, Call.JSON, json)));
    }

    private void network(Bridges bridges) {
        add("GET", V1 + "/bridges", "", Need.OPERATOR, bridges::list);
        add("POST", V1 + "/bridges/{peer}/reclaim", "", Need.OPERATOR, bridges::reclaim);
        add("GET", V1 + "/network", "", Need.OPERATOR, bridges::network);
    }

    private void queues() {
        Need read = Need.right(Right.READ, Kind.QUEUE);
        Need admin = Need.right(Right.ADMIN, Kind.QUEUE);
        add("GET", V1 + "/queues", "system", Need.LOGIN, inspection::queues);
        add("GET", QUEUE, "", read, inspection::queue);
        destination(QUEUE, Kind.QUEUE);
        add(
                "POST",
                QUEUE + "/receive",
                "waitMs leaseMs selector",
                Need.LOGIN,
                call -> leases.receive(call, Kind.QUEUE));
        add("GET", QUEUE + "/messages", "from limit previewBytes", read, inspection::browse);
        add("GET", QUEUE + "/dead-letters", "", read, inspection::deadLetters);
        add("POST", QUEUE + "/purge", SELECTION, admin, operations::purge);
        add("POST", QUEUE + "/move", "to " + SELECTION, admin, operations::move);
        add("POST", QUEUE + "/redrive", SELECTION, admin, operations::redrive);
        add("GET", QUEUE + "/groups", "limit", read, inspection::groups);
        for (GroupAction action : GroupAction.values()) {
            add(
                    "POST",
                    QUEUE + "/groups/{group}/" + Fields.word(action),
                    "id",
                    admin,
                    call -> operations.act(call, action));
        }
    }

    private void topics() {
        add("GET", V1 + "/topics", "system", Need.LOGIN, inspection::topics);
        add("GET", TOPIC, "", Need.right(Right.READ, Kind.TOPIC), inspection::topic);
        destination(TOPIC, Kind.TOPIC);
        add(
                "POST",
                TOPIC + "/receive",
                "waitMs leaseMs selector subscription consumer",
                Need.LOGIN,
                call -> leases.receive(call, Kind.TOPIC));
        add("GET", V1 + "/subscriptions", "", Need.LOGIN, inspection::subscriptions);
        add("DELETE", V1 + "/subscriptions/{clientId}/{name}", "", Need.LOGIN, operations::deleteSubscription);
    }

    private void destination(String path, Kind kind) {
        Need admin = Need.right(Right.ADMIN, kind);
        add("PUT", path, "", admin, call -> operations.create(call, kind));
        add("DELETE", path, "", admin, call -> operations.delete(call, kind));
        add("POST", path + "/messages", "", Need.LOGIN, call -> sends.send(call, kind));
        add("POST", path + "/pause", "side", admin, call -> operations.pause(call, kind, true));
        add("POST", path + "/resume", "side", admin, call -> operations.pause(call, kind, false));
    }

    private void flows(FlowOperations flows) {
        add("GET", V1 + "/flows", "", Need.LOGIN, flows::list);
        add("GET", V1 + "/flows/{id}", "", Need.OPERATOR, flows::one);
        add("POST", V1 + "/flows/{id}/stop", "", Need.OPERATOR, call -> flows.switchTo(call, false));
        add("POST", V1 + "/flows/{id}/start", "", Need.OPERATOR, call -> flows.switchTo(call, true));
    }

    private void clients() {
        add("POST", V1 + "/leases/{lease}/ack", "", Need.LOGIN, leases::acknowledge);
        add("POST", V1 + "/leases/{lease}/reject", "cause", Need.LOGIN, leases::reject);
        add("GET", V1 + "/consumers", "", Need.LOGIN, inspection::consumers);
        add("GET", V1 + "/connections", "", Need.LOGIN, inspection::connections);
        add("GET", V1 + "/transactions", "", Need.OPERATOR, inspection::transactions);
        add("POST", V1 + "/transactions/{xid}/commit", "force", Need.OPERATOR, call -> operations.resolve(call, true));
        add(
                "POST",
                V1 + "/transactions/{xid}/rollback",
                "force",
                Need.OPERATOR,
                call -> operations.resolve(call, false));
    }

    private void add(String method, String path, String parameters, Need need, Endpoint.Action action) {
        table.add(endpoint(method, path, parameters, need, action));
    }

    private static Endpoint endpoint(String method, String path, String parameters, Need need, Endpoint.Action action) {
        List<String> names = parameters.isEmpty() ? List.of() : List.of(parameters.split(" ", -1));
        return new Endpoint(method, List.of(path.split("/", -1)), names, need, action);
    }

    private static Buffer document() throws IOException {
        try (InputStream in = Endpoints.class.getResourceAsStream("/io/waybill/http/openapi.json")) {
            return Buffer.buffer(Objects.requireNonNull(in, "openapi.json").readAllBytes());
        }
    }
}
