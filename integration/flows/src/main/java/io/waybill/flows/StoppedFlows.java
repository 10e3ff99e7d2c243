package io.waybill.flows;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.core.engine.Refusal;
import io.waybill.flows.work.FlowHost;
import io.waybill.store.disk.Disk;
import java.io.IOException;
import java.net.URLDecoder;

/** An operator's stops. They are in the log, so they hold through a restart and on a cluster's next leader. */
final class StoppedFlows {

    private static final String FILE_SUFFIX = ".stopped";

    private final FlowHost host;

    StoppedFlows(FlowHost host) {
        this.host = host;
    }

    /** Earlier releases kept each as an empty file. It is deleted once the log has it. */
    void takeOver(Disk folder) throws IOException, Refusal {
        for (String file : folder.list()) {
            if (file.endsWith(FILE_SUFFIX)) {
                set(URLDecoder.decode(file.substring(0, file.length() - FILE_SUFFIX.length()), UTF_8), true, file);
                folder.delete(file);
                folder.syncFolder();
            }
        }
    }

    /** With the engine halted every flow counts as stopped, since none could run. */
    boolean has(String id) {
        try {
            return host.<Boolean>ask(
                    (engine, answer) -> answer.complete(engine.operator().isFlowStopped(id)));
        } catch (Refusal halted) {
            return true;
        }
    }

    /** Returns once it is durable. */
    void set(String id, boolean stopped, String who) throws Refusal {
        host.<Boolean>ask((engine, done) -> engine.operator().markFlow(id, stopped, who, never -> done.complete(true)));
    }
}
