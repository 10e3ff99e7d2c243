package io.waybill.http;

import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.ext.web.RoutingContext;
import io.waybill.http.call.Problem;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One of the console's static files, which the console module puts on the class path. */
record ConsoleFile(String resource, String contentType) {

    private static final String FOLDER = "/io/waybill/console";

    /** With one dot and no escapes, a path cannot lead out of the folder. */
    private static final Pattern PATH = Pattern.compile("/[\\w/-]+\\.(\\w+)");

    private static final Map<String, String> TYPES = Map.of(
            "html", "text/html; charset=utf-8",
            "css", "text/css; charset=utf-8",
            "js", "text/javascript; charset=utf-8",
            "svg", "image/svg+xml",
            "png", "image/png");

    static ConsoleFile at(String requestPath) {
        return named(requestPath).orElseThrow(Problem::noSuchPath);
    }

    static boolean existsAt(String requestPath) {
        return named(requestPath)
                .map(file -> ConsoleFile.class.getResource(file.resource()))
                .isPresent();
    }

    private static Optional<ConsoleFile> named(String requestPath) {
        Matcher path = PATH.matcher(requestPath.equals("/") ? "/index.html" : requestPath);
        return Optional.ofNullable(path.matches() ? TYPES.get(path.group(1)) : null)
                .map(type -> new ConsoleFile(FOLDER + path.group(), type));
    }

    Future<Void> send(RoutingContext request) {
        return request.vertx()
                .executeBlocking(this::read, false)
                .compose(content -> request.response()
                        .putHeader(HttpHeaders.CONTENT_TYPE, contentType)
                        .end(content));
    }

    private Buffer read() throws IOException {
        try (InputStream in = ConsoleFile.class.getResourceAsStream(resource)) {
            if (in == null) {
                throw Problem.noSuchPath();
            }
            return Buffer.buffer(in.readAllBytes());
        }
    }
}
