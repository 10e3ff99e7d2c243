package io.waybill.flows.route;

import io.waybill.config.ConfigException;
import io.waybill.flows.component.ExchangeMapper;
import io.waybill.flows.component.OpaqueBodyConverter;
import io.waybill.flows.component.WaybillComponent;
import io.waybill.flows.component.XmlTokenLanguage;
import io.waybill.flows.folder.FolderComponent;
import io.waybill.flows.session.ExceptionChain;
import io.waybill.flows.session.Flow;
import io.waybill.flows.session.FlowHost;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.camel.Endpoint;
import org.apache.camel.ErrorHandlerFactory;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.builder.DefaultErrorHandlerBuilder;
import org.apache.camel.builder.RouteConfigurationBuilder;
import org.apache.camel.component.http.HttpComponent;
import org.apache.camel.component.log.LogComponent;
import org.apache.camel.component.platform.http.PlatformHttpComponent;
import org.apache.camel.component.platform.http.PlatformHttpEndpoint;
import org.apache.camel.component.platform.http.spi.PlatformHttpConsumer;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.support.RoutePolicySupport;

/** A bare Camel context with Waybill's components. No route starts until it is told to. */
public final class CamelRoutes implements AutoCloseable {
    /** Under the broker's own loggers, which are the only ones that log below WARN. */
    private static final String LOGGERS = "io.waybill.flow.";

    private static final long CALL_TIMEOUT_MS = 30_000;

    private final DefaultCamelContext camel = new DefaultCamelContext(false);

    /** Each flow reports its own failures, in one line and without the message's body. */
    private final ErrorHandlerFactory quiet = new DefaultErrorHandlerBuilder().logExhausted(false);

    private final Function<String, Flow> flows;

    /** Relative folders are under {@code base}, and {@code flows} gives the flow that has a route's id. */
    public CamelRoutes(Path base, ClassLoader library, Function<String, Flow> flows) {
        this.flows = flows;
        camel.setApplicationContextClassLoader(library);
        camel.disableJMX();
        camel.setSourceLocationEnabled(true);
        camel.getGlobalOptions().put(Exchange.LOG_EIP_NAME, LOGGERS + "${routeId}");
        camel.getPropertiesComponent().addInitialProperty("camel.main.yamlDslCompactNotationWarn", "false");
        camel.getCamelContextExtension().setErrorHandlerFactory(quiet);
        camel.addRoutePolicyFactory((context, id, definition) -> new CountingPolicy(flows.apply(id)));
        camel.build();
        camel.getShutdownStrategy().setTimeout(TimeUnit.MILLISECONDS.toSeconds(FlowHost.STOP_GRACE_MS));
        camel.getRegistry().bind("xtokenize-language", new XmlTokenLanguage());
        OpaqueBodyConverter.addTo(camel.getTypeConverterRegistry());
        addComponents(base);
        camel.start();
    }

    private void addComponents(Path base) {
        camel.addComponent("waybill", new WaybillComponent(flows));
        camel.addComponent("file", new FolderComponent(base, flows));
        PlatformHttpComponent served = new PlatformHttpComponent();
        served.setEngine(HttpConsumer::new);
        camel.addComponent("platform-http", served);
        camel.addComponent("log", new LogComponent() {
            @Override
            protected Endpoint createEndpoint(String uri, String remaining, Map<String, Object> parameters)
                    throws Exception {
                return super.createEndpoint(uri, LOGGERS + remaining, parameters);
            }
        });
        for (String scheme : List.of("http", "https")) {
            HttpComponent calls = new HttpComponent();
            calls.setConnectTimeout(CALL_TIMEOUT_MS);
            calls.setResponseTimeout(CALL_TIMEOUT_MS);
            // One message's cookies must not reach the next one's call.
            calls.setCookieManagementDisabled(true);
            camel.addComponent(scheme, calls);
        }
    }

    /** Loads all of the file's routes, or none. {@code taken} says what already has an id, if anything does. */
    public List<LoadedRoute> load(RouteFile file, Function<String, Optional<String>> taken) throws ConfigException {
        List<RouteDefinition> definitions = new ArrayList<>();
        List<String> added = new ArrayList<>();
        try {
            RouteConfigurationBuilder builder = parse(file);
            definitions.addAll(builder.getRouteCollection().getRoutes());
            name(definitions, file, taken);
            applyErrorHandler(definitions);
            List<Boolean> startsByItself = definitions.stream()
                    .map(route -> !"false".equals(route.getAutoStartup()))
                    .toList();
            definitions.forEach(route -> added.add(route.noAutoStartup().getRouteId()));
            builder.addRoutesToCamelContext(camel);
            List<LoadedRoute> loaded = new ArrayList<>();
            for (RouteDefinition definition : definitions) {
                new LossySteps(camel).refuseIn(definition, file);
                loaded.add(adopt(definition, file, startsByItself.get(loaded.size())));
            }
            return loaded;
        } catch (Exception | LinkageError failure) {
            unload(added);
            throw failure instanceof ConfigException located ? located : RouteErrors.of(file, definitions, failure);
        } finally {
            camel.getCamelContextExtension().setErrorHandlerFactory(quiet);
        }
    }

    /** They are stopped already. */
    public void unload(List<String> ids) {
        for (String id : ids) {
            try {
                camel.removeRouteDefinitions(camel.getRouteDefinitions().stream()
                        .filter(route -> id.equals(route.getRouteId()))
                        .toList());
            } catch (Exception e) {
                flows.apply(id).report("Cannot be unloaded: " + ExceptionChain.describe(e));
            }
        }
    }

    @Override
    public void close() {
        camel.stop();
    }

    private RouteConfigurationBuilder parse(RouteFile file) throws Exception {
        // Camel chooses its parser by the name's ending, and does not know .yml.
        var resource = ResourceHelper.fromBytes(file.stem().replace('.', '-') + ".yaml", file.content());
        var builder = (RouteConfigurationBuilder) PluginHelper.getRoutesLoader(camel)
                .findRoutesBuilders(resource)
                .iterator()
                .next();
        builder.setCamelContext(camel);
        builder.configuration();
        builder.configureRoutes(camel);
        if (!builder.getRouteConfigurationCollection().getRouteConfigurations().isEmpty()
                || !builder.getRestCollection().getRests().isEmpty()
                || !builder.getRouteTemplateCollection().getRouteTemplates().isEmpty()
                || !builder.getTemplatedRouteCollection().getTemplatedRoutes().isEmpty()) {
            throw file.error(
                    0,
                    "rest, routeConfiguration and templates are not supported; use platform-http:, and onException at the top of the file");
        } else if (builder.getRouteCollection().getRoutes().isEmpty()) {
            throw file.error(0, "the file holds no routes; it must be a list, with '- route:' before each");
        }
        return builder;
    }

    /** Camel gives a file's errorHandler to the whole context, where it would reach only the files that load later. */
    private void applyErrorHandler(List<RouteDefinition> routes) {
        for (RouteDefinition route : routes) {
            if (!route.isErrorHandlerFactorySet() || quiet.equals(route.getErrorHandlerFactory())) {
                route.setErrorHandlerFactory(camel.getCamelContextExtension().getErrorHandlerFactory());
            }
        }
    }

    /** A route without an id is named after its file, so that it is the same flow after a reload. */
    private static void name(List<RouteDefinition> routes, RouteFile file, Function<String, Optional<String>> taken)
            throws ConfigException {
        Set<String> ids = new HashSet<>();
        for (RouteDefinition route : routes) {
            if (route.getInput() == null) {
                throw file.error(route.getLineNumber(), "a route needs a 'from'");
            } else if (route.getRouteId() == null) {
                route.setId(routes.size() == 1 ? file.stem() : file.stem() + "-" + (ids.size() + 1));
            }
            Optional<String> other = ids.add(route.getRouteId())
                    ? taken.apply(route.getRouteId())
                    : Optional.of("another route in this file");
            if (other.isPresent()) {
                throw file.error(
                        route.getInput().getLineNumber(),
                        "the id '" + route.getRouteId() + "' belongs to " + other.get());
            }
        }
    }

    private LoadedRoute adopt(RouteDefinition definition, RouteFile file, boolean startsByItself)
            throws ConfigException {
        int line = definition.getInput().getLineNumber();
        try {
            return new LoadedRoute(
                    camel.getRoute(definition.getRouteId()),
                    flows.apply(definition.getRouteId()),
                    file,
                    line,
                    startsByItself);
        } catch (IllegalArgumentException e) {
            throw file.error(line, ExceptionChain.describe(e));
        }
    }

    /** Counts for the flows whose consumer is not Waybill's own, such as a timer. */
    private static final class CountingPolicy extends RoutePolicySupport {
        private final Flow flow;

        CountingPolicy(Flow flow) {
            this.flow = flow;
        }

        @Override
        public void onExchangeBegin(Route route, Exchange exchange) {
            if (!ExchangeMapper.isCountedBy(exchange, flow)) {
                flow.began();
            }
        }

        @Override
        public void onExchangeDone(Route route, Exchange exchange) {
            if (!ExchangeMapper.isCountedBy(exchange, flow)) {
                flow.ended(exchange.getException() == null ? null : ExceptionChain.describe(exchange.getException()));
            }
        }
    }

    /** It has nothing to start, since requests come through the route's {@link HttpFlowEndpoint}. */
    private static final class HttpConsumer extends DefaultConsumer implements PlatformHttpConsumer {
        HttpConsumer(PlatformHttpEndpoint endpoint, Processor route) {
            super(endpoint, route);
        }

        @Override
        public PlatformHttpEndpoint getEndpoint() {
            return (PlatformHttpEndpoint) super.getEndpoint();
        }
    }
}
