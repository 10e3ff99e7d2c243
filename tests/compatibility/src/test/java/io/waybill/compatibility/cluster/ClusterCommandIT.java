package io.waybill.compatibility.cluster;

import static io.waybill.compatibility.fixture.Patience.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.compatibility.fixture.Member;
import io.waybill.compatibility.fixture.WaybillOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line, pointed at a node that does not lead. {@link MembershipIT} adds and removes nodes with it. */
@WaybillOnly("Classic has no replicated store")
class ClusterCommandIT extends OnCluster {

    @Test
    void itListsRolesAndLagAndFailsOnANodeThatKnowsNoLeader() throws Exception {
        Member leader = cluster.leader();
        Member follower = cluster.allBut(leader).get(0);
        Member lost = cluster.allBut(leader).get(1);
        cluster.isolate(lost);
        await("the node to be missed")
                .until(() -> leader.viewOf(lost).path("role").asText().equals("unreachable"));
        await("it to miss the leader")
                .until(() -> !lost.get("/cluster").path("leader").isTextual());

        assertThat(Command.run(follower.url(), "cluster").output())
                .containsPattern("NODE +ROLE +LAG +ADDRESS +URL")
                .containsPattern(leader + " +leader +0 +" + leader.address() + " +" + leader.url())
                .containsPattern(follower + " +follower +\\d+ +" + follower.address() + " +" + follower.url())
                .containsPattern(lost + " +unreachable ");

        Command alone = Command.run(lost.url(), "cluster", "--json");
        assertThat(alone.failure(1)).contains("no leader");
        JsonNode view = new ObjectMapper().readTree(alone.out());
        assertThat(view.path("node").asText()).isEqualTo(lost.name());
        assertThat(view.path("members").findValuesAsText("node")).containsExactly("a", "b", "c");
    }

    @Test
    void itHandsOverToAnyFollowerAndRefusesANodeThatIsNone() throws Exception {
        Member before = cluster.leader();

        assertThat(Command.run(cluster.follower().url(), "cluster", "hand-over", "z")
                        .failure(1))
                .contains("z");
        String said =
                Command.run(cluster.follower().url(), "cluster", "hand-over").output();

        assertThat(cluster.leader()).isNotSameAs(before);
        assertThat(said).isEqualTo(cluster.leader() + " leads now.\n");
    }

    @Test
    void aLargeSendThroughAFollowerWaitsOutAnElectionAndIsStoredOnce(@TempDir Path folder) throws Exception {
        Path body = Files.writeString(folder.resolve("body"), "x".repeat(5 << 20));
        Member follower = cluster.follower();
        cluster.leader().kill();

        String id = Command.run(follower.url(), "send", queue, "@" + body).output();

        JsonNode held = cluster.leader().get("/queues/" + queue + "/messages").path("messages");
        assertThat(held.findValuesAsText("id")).containsExactly(id.strip());
        assertThat(cluster.client().consume(queue).next().getBody(String.class).length())
                .isEqualTo(Files.size(body));
    }
}
