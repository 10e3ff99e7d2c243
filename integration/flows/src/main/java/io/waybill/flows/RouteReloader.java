package io.waybill.flows;

import io.waybill.config.ConfigException;
import io.waybill.config.FlowSettings;
import io.waybill.flows.route.CamelRoutes;
import io.waybill.flows.route.LoadedRoute;
import io.waybill.flows.route.RouteFile;
import io.waybill.flows.session.ExceptionChain;
import io.waybill.flows.web.HttpFlowEndpoint;
import io.waybill.flows.web.HttpFlowEndpoints;
import io.waybill.http.flow.FlowEndpoint;
import io.waybill.http.flow.FlowStatus;
import io.waybill.security.Identity;
import io.waybill.security.Security;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the running routes in step with their files. A changed file is first loaded into a Camel context of its own, so
 * a broken one never disturbs what runs. Only the control thread calls it, except where a method says so.
 */
final class RouteReloader implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(RouteReloader.class);

    private record Installed(RouteFile file, List<FlowController> controllers) {}

    private record Broken(RouteFile file, String error, Instant at) {}

    private final FlowSettings settings;
    private final ClassLoader library;
    private final Security security;
    private final FlowRegistry registry;
    private final CamelRoutes routes;
    private final HttpFlowEndpoints endpoints = new HttpFlowEndpoints();
    private final Map<Path, Installed> installed = new ConcurrentHashMap<>();
    private final Map<Path, Broken> broken = new ConcurrentSkipListMap<>();
    private final Map<Path, byte[]> lastLoaded;
    private Map<Path, RouteFile> lastSeen = Map.of();
    private @Nullable String unreadable;

    RouteReloader(
            FlowSettings settings,
            ClassLoader library,
            Security security,
            FlowRegistry registry,
            Map<Path, byte[]> lastLoaded) {
        this.lastLoaded = lastLoaded;
        this.settings = settings;
        this.library = library;
        this.security = security;
        this.registry = registry;
        this.routes = new CamelRoutes(settings.folder(), library, registry::flow);
    }

    /** Starts none of them. */
    void loadAll() throws ConfigException {
        for (FlowSettings.Source source : settings.sources()) {
            if (source.user() != null && security.actAs(source.user()).isEmpty()) {
                throw new ConfigException("the flows in " + source.path() + " are to act as '" + source.user()
                        + "', and there is no such user");
            }
        }
        lastSeen = RouteSources.read(settings.sources());
        for (RouteFile file : lastSeen.values()) {
            install(file, List.of());
        }
    }

    /** On a node that takes office, a file that has broken since it last loaded is treated as in a reload. */
    void loadAgain() {
        Map<Path, RouteFile> earlier = RouteSources.remembered(settings.sources(), lastLoaded);
        try {
            lastSeen = RouteSources.read(settings.sources());
        } catch (ConfigException reportedAtTheNextLook) {
            lastSeen = earlier;
        }
        lastLoaded.keySet().retainAll(lastSeen.keySet());
        // Unchanged files first, so that a changed one cannot take their ids or paths.
        lastSeen.values().stream()
                .sorted(Comparator.comparing(file -> !file.isSameAs(earlier.get(file.path()))))
                .forEach(file -> installOr(earlier.get(file.path()), file));
    }

    private void installOr(@Nullable RouteFile earlier, RouteFile file) {
        try {
            install(file, List.of());
        } catch (ConfigException e) {
            reportBroken(file, e, earlier == null ? List.of() : reinstall(earlier, List.of()));
        }
    }

    /** Acts on what has been the same for two looks, which passes over a file that is being saved. */
    void poll() {
        Map<Path, RouteFile> before = lastSeen;
        try {
            lastSeen = RouteSources.read(settings.sources());
            unreadable = null;
        } catch (ConfigException e) {
            if (!Objects.equals(e.getMessage(), unreadable)) {
                unreadable = e.getMessage();
                LOG.warn("The flows stay as they are: {}", unreadable);
            }
            return;
        }
        broken.keySet().retainAll(lastSeen.keySet());
        boolean changed = false;
        for (Path gone : List.copyOf(installed.keySet())) {
            if (!lastSeen.containsKey(gone) && !before.containsKey(gone)) {
                remove(gone);
                changed = true;
            }
        }
        for (RouteFile file : lastSeen.values()) {
            Broken known = broken.get(file.path());
            if (file.isSameAs(before.get(file.path())) && (known == null || !file.isSameAs(known.file()))) {
                changed |= refresh(file);
            }
        }
        // A file may have been refused for an id or a path that is free now.
        if (changed) {
            List.copyOf(broken.values()).forEach(each -> refresh(each.file()));
        }
    }

    /** Any thread may call. */
    @Nullable
    FlowEndpoint endpointAt(String path) {
        return endpoints.at(path);
    }

    /** The broken files that have no flow to show their error. Any thread may call. */
    List<FlowStatus> brokenFiles() {
        return broken.values().stream()
                .filter(each -> !installed.containsKey(each.file().path()))
                .map(each -> new FlowStatus(
                        each.file().path().getFileName().toString(),
                        FlowStatus.Kind.FLOW,
                        FlowStatus.State.FAILED,
                        null,
                        each.file().path().toString(),
                        0,
                        0,
                        0,
                        each.error(),
                        each.at()))
                .toList();
    }

    @Override
    public void close() {
        endpoints.close();
        routes.close();
    }

    /** Returns whether it replaced anything. */
    private boolean refresh(RouteFile file) {
        Installed old = installed.get(file.path());
        List<FlowController> running = old == null ? List.of() : old.controllers();
        Broken known = broken.remove(file.path());
        if (known != null) {
            running.forEach(each -> each.flow.forget(known.error()));
        }
        if (old != null && file.isSameAs(old.file())) {
            return false;
        }
        try (CamelRoutes trial = new CamelRoutes(settings.folder(), library, registry::flow)) {
            check(trial.load(file, id -> ownerOf(id, running)), running);
        } catch (ConfigException e) {
            reportBroken(file, e, running);
            return false;
        }
        running.forEach(each -> each.flow.subscriptionKeeper().beginReload());
        try {
            FlowController.holdingRequests(running, () -> replace(old, file));
        } finally {
            running.forEach(each -> each.flow.subscriptionKeeper().endReload());
        }
        return !broken.containsKey(file.path());
    }

    /** What the trial cannot see, such as a subscription that is refused, brings the old routes back. */
    private void replace(@Nullable Installed old, RouteFile file) {
        List<FlowController> before = old == null ? List.of() : old.controllers();
        boolean worked = old != null && before.stream().noneMatch(each -> each.state() == FlowStatus.State.FAILED);
        Set<FlowController> touched = new LinkedHashSet<>(before);
        try {
            unload(file.path());
            List<FlowController> after = install(file, before);
            touched.addAll(after);
            for (Map.Entry<FlowController, String> failure :
                    registry.startUnlessStopped(after).entrySet()) {
                if (worked) {
                    throw Objects.requireNonNull(failure.getKey().route()).error(failure.getValue());
                }
            }
            LOG.info("Loaded {}", file.path());
        } catch (ConfigException e) {
            unload(file.path());
            if (old != null) {
                registry.startUnlessStopped(reinstall(old.file(), List.copyOf(touched)));
            }
            reportBroken(file, e, before);
        }
        Installed now = installed.get(file.path());
        touched.stream()
                .filter(each -> now == null || !now.controllers().contains(each))
                .forEach(this::retire);
    }

    private List<FlowController> reinstall(RouteFile earlier, List<FlowController> replaced) {
        try {
            return install(earlier, replaced);
        } catch (ConfigException e) {
            LOG.warn("The earlier routes cannot be loaded again: {}", e.getMessage());
            return List.of();
        }
    }

    private List<FlowController> install(RouteFile file, List<FlowController> replaced) throws ConfigException {
        List<LoadedRoute> loaded = routes.load(file, id -> ownerOf(id, replaced));
        try {
            check(loaded, replaced);
        } catch (ConfigException e) {
            routes.unload(loaded.stream().map(LoadedRoute::id).toList());
            throw e;
        }
        List<FlowController> controllers = new ArrayList<>();
        for (LoadedRoute route : loaded) {
            FlowController each = registry.provide(route.id());
            each.use(route);
            each.flow.actAs(identityOf(file));
            if (route.httpEndpoint() != null) {
                endpoints.put(route.httpEndpoint());
            } else {
                endpoints.remove(route.id());
            }
            controllers.add(each);
        }
        installed.put(file.path(), new Installed(file, controllers));
        lastLoaded.put(file.path(), file.content());
        return controllers;
    }

    private void check(List<LoadedRoute> loaded, List<FlowController> replaced) throws ConfigException {
        List<HttpFlowEndpoint> neighbours = new ArrayList<>();
        for (LoadedRoute route : loaded) {
            if (settings.mediations().containsKey(route.id()) && !route.isCalled()) {
                throw route.error(route.id() + " is a mediation, so it must begin with direct:" + route.id());
            }
            HttpFlowEndpoint endpoint = route.httpEndpoint();
            try {
                if (endpoint != null) {
                    endpoints.checkFree(
                            endpoint,
                            replaced.stream().map(each -> each.flow.id()).toList(),
                            neighbours);
                    neighbours.add(endpoint);
                }
            } catch (IllegalArgumentException clash) {
                throw route.error(ExceptionChain.describe(clash));
            }
        }
    }

    private Optional<String> ownerOf(String id, List<FlowController> replaced) {
        FlowController other = registry.find(id);
        if (other == null || replaced.contains(other)) {
            return Optional.empty();
        }
        return other.isJava()
                ? Optional.of("a Java mediation")
                : Optional.ofNullable(other.route()).map(route -> "a route in " + route.file());
    }

    private @Nullable Identity identityOf(RouteFile file) {
        if (file.user() != null) {
            return security.actAs(file.user()).orElse(null);
        }
        return security.isOn() ? null : Identity.unchecked(null);
    }

    private List<FlowController> unload(Path file) {
        Installed old = installed.remove(file);
        List<FlowController> controllers = old == null ? List.of() : old.controllers();
        FlowRegistry.stop(controllers);
        routes.unload(controllers.stream().map(each -> each.flow.id()).toList());
        return controllers;
    }

    private void remove(Path file) {
        lastLoaded.remove(file);
        unload(file).forEach(this::retire);
        LOG.info("Removed the flows of {}, which is gone", file);
    }

    private void retire(FlowController unused) {
        endpoints.remove(unused.flow.id());
        registry.retire(unused);
    }

    private void reportBroken(RouteFile file, ConfigException cause, List<FlowController> running) {
        String error = "Not loaded: " + cause.getMessage();
        broken.put(file.path(), new Broken(file, error, Instant.now()));
        running.forEach(each -> each.flow.note(error));
        LOG.warn("{}{}", error, running.isEmpty() ? "" : "; its earlier routes keep running");
    }
}
