package io.waybill.core.policy;

import io.waybill.core.message.Destination;
import java.util.List;
import java.util.stream.Stream;

/** The rules that copy a message to destinations other than the one it was sent to. */
public record Routing(
        List<VirtualTopic> virtualTopics, List<Composite> composites, List<Mirror> mirrors, VirtualDemand demand) {

    public static final Routing DEFAULT =
            new Routing(List.of(VirtualTopic.DEFAULT), List.of(), List.of(), VirtualDemand.NONE);

    public Routing {
        virtualTopics = List.copyOf(virtualTopics);
        composites = List.copyOf(composites);
        mirrors = List.copyOf(mirrors);
    }

    /** The virtual topics and composites that copy straight to that destination, or to any that its pattern matches. */
    public Stream<Destination> sourcesOf(Destination target) {
        return Stream.concat(
                        virtualTopics.stream().flatMap(virtual -> virtual.collectedBy(target).stream()),
                        composites.stream()
                                .filter(composite -> composite.leadsTo(target))
                                .map(Composite::from))
                .filter(source -> !source.equals(target));
    }
}
