package io.waybill.server.cli.client;

import io.waybill.server.cli.api.ApiClient;
import io.waybill.server.cli.api.ApiException;
import io.waybill.server.cli.api.ApiPath;
import java.io.IOException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code waybill skip}. */
@Command(name = "skip", description = "Delete a message that is damaged on disk, so that its group goes on.")
final class SkipCommand extends ClientCommand {

    @Parameters(
            paramLabel = "ID",
            converter = Arguments.Name.class,
            description = "Such as damaged-4711, as 'status' and 'where' show it.")
    private String id;

    @Override
    int run(ApiClient api) throws ApiException, IOException {
        api.post(ApiPath.to("damaged", id, "skip"));
        return done("Skipped " + id + ".");
    }
}
