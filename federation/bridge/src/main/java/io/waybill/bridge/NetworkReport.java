package io.waybill.bridge;

import io.waybill.bridge.BridgeStatus.Direction;
import io.waybill.bridge.link.BridgeFilter;
import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.LocalBroker;
import io.waybill.bridge.link.PeerLink;
import io.waybill.bridge.link.RemoteBroker;
import io.waybill.core.engine.api.Refusal;
import io.waybill.core.engine.feature.transfer.Outages;
import io.waybill.core.engine.feature.transfer.OutboundTransfer;
import io.waybill.core.engine.feature.transfer.PeerTransfers;
import io.waybill.core.message.Destination;
import io.waybill.core.message.SystemQueues;
import io.waybill.core.record.BacklogDefinition;
import io.waybill.core.status.BacklogStatus;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an operator is told of the bridges, and of the messages that wait for one. */
record NetworkReport(LocalBroker local, BridgeRegistry bridges) implements Outages {
    private static final int MAX_OUTAGES_NAMED = 3;

    List<BridgeStatus> statuses() {
        if (bridges.all().isEmpty()) {
            return List.of();
        }
        List<BacklogStatus> backlogs =
                new ArrayList<>(local.engine().inspector().queues());
        backlogs.addAll(local.engine().inspector().subscriptions());
        return bridges.all().stream().map(bridge -> status(bridge, backlogs)).toList();
    }

    private BridgeStatus status(Bridge bridge, List<BacklogStatus> backlogs) {
        RemoteBroker peer = bridge.peer;
        List<Destination> served = bridge.session == null ? bridge.lastServed : bridge.session.served();
        return new BridgeStatus(
                bridge.name,
                bridge.address,
                peer == null ? null : peer.name(),
                peer != null && peer.isWaybill(),
                bridge.rules.duplex() ? Direction.BOTH : bridge.dialled ? Direction.OUT : Direction.IN,
                bridge.isUp(),
                bridge.sinceMs,
                bridge.counters.sent,
                bridge.counters.received,
                backlogs.stream()
                        .filter(backlog -> bridge.sends() && waitsFor(bridge, served, backlog))
                        .mapToLong(BacklogStatus::depth)
                        .sum(),
                bridge.counters.lastError(),
                bridge.counters.lastErrorAtMs(),
                bridge.counters.duplicates,
                bridge.session == null ? 0 : served.size());
    }

    private boolean waitsFor(Bridge bridge, List<Destination> served, BacklogStatus backlog) {
        Destination destination = backlog.destination();
        if (destination.isTopic()) {
            return owns(bridge, backlog.clientId());
        }
        String home = SystemQueues.homeOf(destination);
        if (home != null) {
            return mayLeadTo(home).test(bridge);
        }
        return DestinationPatterns.anyCovers(served, destination)
                || DestinationPatterns.anyCovers(bridge.rules.staticallyIncluded(), destination);
    }

    /** Whether the subscriptions of that client id are this bridge's, as far as is known. */
    private boolean owns(Bridge bridge, @Nullable String clientId) {
        if (clientId == null) {
            return false;
        }
        return bridge.peer != null
                ? clientId.equals(PeerLink.senderClientId(bridge.name, bridge.peer.name(), local.name()))
                : clientId.startsWith(bridge.name + "_") && clientId.endsWith("_inbound_" + local.name());
    }

    /** The bridges to that broker or, if none is known, those that have never said who they lead to. */
    private Predicate<Bridge> mayLeadTo(String peerName) {
        Predicate<Bridge> known = bridge ->
                bridge.sends() && bridge.peer != null && bridge.peer.name().equals(peerName);
        return bridges.all().stream().anyMatch(known) ? known : bridge -> bridge.peer == null;
    }

    @Override
    public @Nullable String explain(BacklogDefinition backlog, @Nullable String transfersId) {
        try {
            return explainWait(backlog, transfersId);
        } catch (RuntimeException e) {
            local.faults().contain(e);
            return null;
        }
    }

    private @Nullable String explainWait(BacklogDefinition backlog, @Nullable String transfersId) {
        Destination destination = backlog.destination();
        if (transfersId != null) {
            return explainTransfer(PeerTransfersId.parse(transfersId));
        }
        if (destination.isTopic()) {
            return outages(bridge -> owns(bridge, backlog.clientId()));
        }
        String home = SystemQueues.homeOf(destination);
        if (home != null) {
            String direct = outages(mayLeadTo(home));
            String any = direct != null ? direct : outages(bridge -> true);
            return "Waits for the queue's home, " + home + ". "
                    + (any != null ? any : "No bridge leads to a broker of that name.");
        }
        String outages =
                outages(bridge -> !destination.isTemporary() && BridgeFilter.carries(bridge.rules, destination));
        return outages == null ? null : "The queue has no consumer here. " + outages;
    }

    private @Nullable String explainTransfer(PeerTransfersId transfersId) {
        Bridge bridge = bridges.with(transfersId);
        if (bridge != null && bridge.session != null && bridge.isUp()) {
            String trouble = bridge.session.trouble();
            return trouble == null ? null : trouble + ".";
        }
        String outages = bridge != null
                ? bridge.outage()
                : outages(each -> each.dialled && transfersId.dialled() && each.name.equals(transfersId.connector()));
        return "Waits to hear from " + transfersId.peerName() + " of what was transferred to it. "
                + (outages != null ? outages : "Its bridge " + transfersId.connector() + " has not connected.");
    }

    private @Nullable String outages(Predicate<Bridge> concerned) {
        String outages = bridges.all().stream()
                .filter(bridge -> bridge.sends() && !bridge.isUp() && concerned.test(bridge))
                .limit(MAX_OUTAGES_NAMED)
                .map(Bridge::outage)
                .collect(Collectors.joining(" "));
        return outages.isEmpty() ? null : outages;
    }

    int reclaim(String peerName) throws Refusal {
        int reclaimed = 0;
        boolean linked = false;
        for (String text : List.copyOf(local.engine().transfers().openIds())) {
            PeerTransfersId id = PeerTransfersId.parse(text);
            Bridge bridge = bridges.with(id);
            PeerTransfers peerTransfers = local.engine().transfers().of(text);
            List<OutboundTransfer> transfers = List.copyOf(peerTransfers.outbound());
            if (!id.peerName().equals(peerName) || transfers.isEmpty()) {
                continue;
            }
            if (bridge != null && bridge.session != null) {
                linked = true;
            } else {
                // The peer may have delivered any of them.
                peerTransfers.giveBack(transfers, transfer -> 1);
                reclaimed += transfers.size();
            }
        }
        if (reclaimed == 0) {
            throw linked
                    ? new Refusal(Refusal.Kind.NOT_ALLOWED, "The link to " + peerName + " is up")
                    : new Refusal(Refusal.Kind.NOT_FOUND, "No transfer is open with a broker named " + peerName);
        }
        return reclaimed;
    }
}
