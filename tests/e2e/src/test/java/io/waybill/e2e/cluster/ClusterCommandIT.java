package io.waybill.e2e.cluster;

import static io.waybill.e2e.fixture.Timeouts.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.e2e.fixture.NodeFixture;
import io.waybill.e2e.fixture.WaybillOnly;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command line, pointed at a node that does not lead. {@link MembershipIT} adds and removes nodes with it. */
@WaybillOnly("Classic has no replicated store")
class ClusterCommandIT extends OnCluster {

    @Test
    void itListsRolesAndLagAndFailsOnANodeThatKnowsNoLeader() throws Exception {
        NodeFixture leader = cluster.leader();
        NodeFixture follower = cluster.allBut(leader).get(0);
        NodeFixture lost = cluster.allBut(leader).get(1);
        cluster.isolate(lost);
        await("the node to be missed")
                .until(() -> leader.viewOf(lost).path("role").asText().equals("unreachable"));
        await("it to miss the leader")
                .until(() -> !lost.get("/cluster").path("leader").isTextual());

        assertThat(CommandRun.run(follower.url(), "cluster").output())
                .containsPattern("NODE +ROLE +LAG +ADDRESS +URL")
                .containsPattern(leader + " +leader +0 +" + leader.address() + " +" + leader.url())
                .containsPattern(follower + " +follower +\\d+ +" + follower.address() + " +" + follower.url())
                .containsPattern(lost + " +unreachable ");

        CommandRun alone = CommandRun.run(lost.url(), "cluster", "--json");
        assertThat(alone.failure(1)).contains("no leader");
        JsonNode view = new ObjectMapper().readTree(alone.out());
        assertThat(view.path("node").asText()).isEqualTo(lost.name());
        assertThat(view.path("members").findValuesAsText("node")).containsExactly("a", "b", "c");
    }

    @Test
    void itHandsOverToAnyFollowerAndRefusesANodeThatIsNone() throws Exception {
        NodeFixture before = cluster.leader();

        assertThat(CommandRun.run(cluster.follower().url(), "cluster", "hand-over", "z")
                        .failure(1))
                .contains("z");
        String said =
                CommandRun.run(cluster.follower().url(), "cluster", "hand-over").output();

        assertThat(cluster.leader()).isNotSameAs(before);
        assertThat(said).isEqualTo(cluster.leader() + " leads now.\n");
    }

    @Test
    void aLargeSendThroughAFollowerWaitsOutAnElectionAndIsStoredOnce(@TempDir Path folder) throws Exception {
        Path body = Files.writeString(folder.resolve("body"), "x".repeat(5 << 20));
        NodeFixture follower = cluster.follower();
        cluster.leader().kill();

        String id = CommandRun.run(follower.url(), "send", queue, "@" + body).output();

        JsonNode held = cluster.leader().get("/queues/" + queue + "/messages").path("messages");
        assertThat(held.findValuesAsText("id")).containsExactly(id.strip());
        assertThat(cluster.client().consume(queue).next().getBody(String.class).length())
                .isEqualTo(Files.size(body));
    }
}
