package io.waybill.bridge.receiving;

import io.waybill.bridge.link.NetworkTopology;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.Account;
import io.waybill.core.engine.Client;
import io.waybill.core.engine.Engine;
import io.waybill.core.engine.Receipt;
import io.waybill.core.message.Destination;
import io.waybill.core.state.Entry;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Answers for what a Waybill broker has lent to this one. It says nothing that is not yet on disk. */
final class TransferReceiver {
    /** Messages that leave within this time are reported together, and share a sync. */
    private static final long REPORT_DELAY_MS = 5;

    private static final long DEADLOCK_CHECK_MS = 2000;

    private record Group(Destination queue, long key) {
        static Group of(Receipt receipt) {
            return new Group(receipt.destination(), receipt.groupKey());
        }
    }

    private final PeerLink link;
    private final Client client;
    private final Account account;
    private final InboundMessages arrivals;
    private final NetworkTopology surroundings;
    private final List<Long> unreported = new ArrayList<>();

    /** Loans that were reported as done while their messages are still here. The lender may have no copy any more. */
    private final Set<Long> kept = new HashSet<>();

    TransferReceiver(PeerLink link, Client client, InboundMessages arrivals, NetworkTopology surroundings) {
        this.link = link;
        this.client = client;
        this.arrivals = arrivals;
        this.surroundings = surroundings;
        account = link.host.engine().account(link.account());
    }

    void close() {
        account.onDone(null);
    }

    void forget(long[] loans) {
        Arrays.stream(loans).forEach(kept::remove);
        List<Receipt> known = receipts(loans);
        if (!known.isEmpty()) {
            account.forget(known);
        }
    }

    private List<Receipt> receipts(long[] loans) {
        return Arrays.stream(loans)
                .mapToObj(account::receipt)
                .filter(Objects::nonNull)
                .toList();
    }

    void answer(PeerFrame.Inquiry inquiry) {
        arrivals.confirm();
        if (!inquiry.recall()) {
            begin(inquiry.loans());
        }
        Set<Long> absent = new HashSet<>(arrivals.abandonLoans());
        List<Long> done = new ArrayList<>();
        List<Receipt> held = new ArrayList<>();
        for (long loan : inquiry.loans()) {
            Receipt receipt = account.receipt(loan);
            if (receipt == null) {
                absent.add(loan);
            } else if (isOnLoan(receipt)) {
                held.add(receipt);
            } else {
                done.add(loan);
            }
        }
        List<Receipt> returned = inquiry.recall() ? returnable(held) : List.of();
        List<Long> numbers =
                new ArrayList<>(returned.stream().map(Receipt::number).toList());
        numbers.addAll(absent);
        long[] deliveries =
                Arrays.copyOf(returned.stream().mapToLong(Receipt::deliveries).toArray(), numbers.size());
        if (!returned.isEmpty()) {
            account.surrender(returned);
        }
        var verdict = new PeerFrame.Verdict(InboundMessages.drain(done), InboundMessages.drain(numbers), deliveries);
        client.answerWhenLogged(safe -> link.send(verdict));
    }

    /** Only such a message may be given back. */
    private boolean isOnLoan(Receipt receipt) {
        return receipt.isHeld() && !kept.contains(receipt.number()) && !arrivals.keepsForGood(receipt.destination());
    }

    /** The lender has no other loans than these, and may use the other numbers again. */
    private void begin(long[] open) {
        Set<Long> named = Arrays.stream(open).boxed().collect(Collectors.toSet());
        forget(account.receipts().stream()
                .mapToLong(Receipt::number)
                .filter(number -> !named.contains(number))
                .toArray());
        account.onDone(receipt -> report(receipt.number()));
        link.every(DEADLOCK_CHECK_MS, this::breakDeadlocks);
    }

    private void report(long loan) {
        if (unreported.isEmpty()) {
            link.after(REPORT_DELAY_MS, () -> {
                var progress = new PeerFrame.Progress(new long[0], InboundMessages.drain(unreported));
                client.answerWhenLogged(safe -> link.send(progress));
            });
        }
        unreported.add(loan);
    }

    /** A group goes back whole or not at all, or its next consumer here would pass the messages that went back. */
    private List<Receipt> returnable(List<Receipt> recalled) {
        Set<Group> groups = new HashSet<>();
        Set<Destination> inUse = new HashSet<>();
        List<Receipt> returnable = new ArrayList<>();
        for (Receipt receipt : recalled) {
            if (receipt.isOut()) {
                inUse.add(receipt.destination());
            } else if (receipt.groupKey() == Entry.UNGROUPED) {
                returnable.add(receipt);
            } else {
                groups.add(Group.of(receipt));
            }
        }
        inUse.forEach(surroundings::wantedBack);
        returnable.addAll(idleAmong(groups));
        return returnable;
    }

    /** All that is on loan of those groups of which nothing is out. */
    private List<Receipt> idleAmong(Set<Group> groups) {
        List<Receipt> members = account.receipts().stream()
                .filter(receipt -> groups.contains(Group.of(receipt)) && isOnLoan(receipt))
                .toList();
        Set<Group> busy = members.stream().filter(Receipt::isOut).map(Group::of).collect(Collectors.toSet());
        return members.stream()
                .filter(receipt -> !busy.contains(Group.of(receipt)))
                .toList();
    }

    /**
     * If a group's messages enter at two brokers, each may lend the group to the other, and neither could then deliver
     * what it has borrowed. No order is promised for such a group, so this broker keeps those messages for good.
     */
    private void breakDeadlocks() {
        if (account.receipts().isEmpty()) {
            return;
        }
        Engine engine = link.host.engine();
        Set<Group> lent = engine.accounts().stream()
                .flatMap(id -> engine.account(id).loans().stream())
                .filter(loan -> loan.groupKey() != Entry.UNGROUPED)
                .map(loan -> new Group(loan.destination(), loan.groupKey()))
                .collect(Collectors.toSet());
        if (!lent.isEmpty()) {
            for (Receipt receipt : idleAmong(lent)) {
                kept.add(receipt.number());
                report(receipt.number());
            }
        }
    }
}
