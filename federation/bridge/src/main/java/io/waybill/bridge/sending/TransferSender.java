package io.waybill.bridge.sending;

import io.waybill.bridge.link.DestinationPatterns;
import io.waybill.bridge.link.PeerLink;
import io.waybill.core.engine.Account;
import io.waybill.core.engine.Client;
import io.waybill.core.engine.Loan;
import io.waybill.core.engine.SystemQueues;
import io.waybill.core.message.Destination;
import io.waybill.openwire.codec.PeerFrame;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Lends queue messages to a Waybill broker. A lent message keeps its place and its group here, and the borrower keeps
 * a receipt until it is told to forget it. So the two can always find out what became of a loan:
 *
 * <pre>
 * the borrower has                    the loan
 * a receipt, and the message          stays open, and may be recalled
 * a receipt, and is done with it      is settled; once that is on disk, the receipt is forgotten
 * no receipt                          is given back, into its old place
 * </pre>
 *
 * Each link starts with an inquiry about all open loans, and a recall is an inquiry too. Nothing is lent during one,
 * so that no message of a group can pass another that is on its way back.
 */
final class TransferSender {
    private static final int MAX_OPEN_LOANS = 100_000;

    private final PeerLink link;
    private final Client client;
    private final Account account;
    private final BridgeRouteTable routes;
    private final Runnable shipWhatIsDelivered;
    private final OrphanedTransfers deserted;

    /** The route of each loan that this link has made. */
    private final Map<Long, BridgeRoute> lentFor = new HashMap<>();

    private final Set<BridgeRoute> changed = new LinkedHashSet<>();

    /** Arrived for good. They stay open during an inquiry, whose verdict may return them with the rest of their group. */
    private final List<Loan> handedOver = new ArrayList<>();

    private List<Loan> toForget = new ArrayList<>();
    private boolean reconciled;
    private boolean inquiring;

    /** Null unless an inquiry has been sent and not answered. */
    private @Nullable List<Loan> asked;

    TransferSender(
            PeerLink link,
            Client client,
            BridgeRouteTable routes,
            LocalConsumers localConsumers,
            Runnable shipWhatIsDelivered) {
        this.link = link;
        this.client = client;
        this.routes = routes;
        this.shipWhatIsDelivered = shipWhatIsDelivered;
        account = link.host.engine().account(link.account());
        deserted = new OrphanedTransfers(link.host, localConsumers, routes);
        routes.onClose(this::closed);
        routes.pauseLending(true);
    }

    void start() {
        inquire(null);
    }

    boolean isReconciled() {
        return reconciled;
    }

    /** Returns their loans, in the same order. */
    List<Loan> lend(List<RoutedMessage> parcels) {
        List<Loan> loans = new ArrayList<>(parcels.size());
        int start = 0;
        for (int end = 1; end <= parcels.size(); end++) {
            BridgeRoute route = parcels.get(start).route();
            if (end == parcels.size() || parcels.get(end).route() != route) {
                loans.addAll(lend(route, parcels.subList(start, end)));
                start = end;
            }
        }
        regulate();
        return loans;
    }

    private List<Loan> lend(BridgeRoute route, List<RoutedMessage> parcels) {
        List<Loan> loans = route.subscriber()
                .lend(parcels.stream().map(RoutedMessage::delivery).toList());
        loans.forEach(loan -> lentFor.put(loan.number(), route));
        route.countUnderway(loans.size());
        route.countLoans(loans.size());
        changed.add(route);
        return loans;
    }

    void progressed(PeerFrame.Progress progress) {
        for (Loan loan : open(progress.stored())) {
            if (!loan.hasArrived()) {
                link.tally.sent++;
                arrived(loan);
                if (isForGood(loan)) {
                    handedOver.add(loan);
                }
            }
        }
        settleHandedOver();
        settle(open(progress.done()));
        regulate();
    }

    private void arrived(Loan loan) {
        BridgeRoute route = lentFor.get(loan.number());
        if (route != null && !loan.hasArrived()) {
            route.countUnderway(-1);
            changed.add(route);
        }
        loan.arrived();
    }

    /** What no consumer asked for is never recalled, so it need not be kept. */
    private boolean isForGood(Loan loan) {
        BridgeRoute route = lentFor.get(loan.number());
        if (route != null) {
            return route.want.unasked() || route.isForRemotePoints();
        }
        return SystemQueues.homeOf(loan.destination()) != null
                || link.rules.staticallyIncluded().stream()
                        .anyMatch(each -> DestinationPatterns.covers(each, loan.destination()));
    }

    private void settleHandedOver() {
        if (!inquiring) {
            settle(handedOver.stream().filter(Loan::isOpen).distinct().toList());
            handedOver.clear();
        }
    }

    private void settle(List<Loan> loans) {
        if (!loans.isEmpty()) {
            loans.forEach(this::ended);
            account.settle(loans);
            toForget.addAll(loans);
        }
    }

    private void ended(Loan loan) {
        BridgeRoute route = lentFor.remove(loan.number());
        if (route != null) {
            route.countLoans(-1);
            route.countUnderway(loan.hasArrived() ? 0 : -1);
            changed.add(route);
        }
    }

    private List<Loan> open(long[] numbers) {
        List<Loan> loans = new ArrayList<>(numbers.length);
        for (long number : numbers) {
            Loan loan = account.loan(number);
            if (loan != null) {
                loans.add(loan);
            }
        }
        return loans;
    }

    private void regulate() {
        routes.pauseLending(inquiring || account.loans().size() >= MAX_OPEN_LOANS);
        changed.forEach(BridgeRoute::grant);
        changed.clear();
    }

    void tick() {
        if (!toForget.isEmpty()) {
            var forget = new PeerFrame.Forget(numbers(toForget));
            toForget = new ArrayList<>();
            client.answerWhenLogged(safe -> link.send(forget));
        }
        if (account.loans().isEmpty()) {
            deserted.clear();
        } else if (!inquiring) {
            Set<Destination> queues = deserted.due();
            if (!queues.isEmpty()) {
                recall(queues);
            }
        }
    }

    private void closed(BridgeRoute route) {
        if (route.hasLoans()) {
            account.loans().stream()
                    .filter(loan -> lentFor.get(loan.number()) == route)
                    .forEach(loan -> deserted.add(loan.destination()));
        }
    }

    void wantedBack(Destination queue) {
        deserted.wantedBack(queue);
    }

    private void recall(Set<Destination> queues) {
        Set<Destination> stranded = new HashSet<>();
        orphans(queues).forEach(loan -> stranded.add(loan.destination()));
        queues.stream().filter(queue -> !stranded.contains(queue)).forEach(deserted::remove);
        if (!stranded.isEmpty()) {
            inquire(stranded);
        }
    }

    /** The loans on these queues whose remote consumer has gone. */
    private List<Loan> orphans(Set<Destination> queues) {
        return account.loans().stream()
                .filter(loan -> {
                    BridgeRoute route = lentFor.get(loan.number());
                    return queues.contains(loan.destination()) && (route == null || !route.isActive());
                })
                .toList();
    }

    /**
     * The first answer follows the deliveries that were already decided, and the second follows their sending. It also
     * waits for every settlement to be on disk, since the borrower forgets what a first inquiry does not name.
     */
    private void inquire(@Nullable Set<Destination> recalled) {
        inquiring = true;
        regulate();
        client.answer(delivered -> link.soon(() -> {
            shipWhatIsDelivered.run();
            client.answerWhenLogged(sent -> link.soon(() -> {
                asked = recalled == null ? List.copyOf(account.loans()) : orphans(recalled);
                link.send(new PeerFrame.Inquiry(recalled != null, numbers(asked)));
            }));
        }));
    }

    void decided(PeerFrame.Verdict verdict) {
        List<Loan> subjects = asked;
        if (subjects == null) {
            link.fail("it answered an inquiry that was not made");
            return;
        }
        settle(open(verdict.done()));
        giveBack(verdict);
        for (Loan loan : subjects) {
            if (loan.isOpen()) {
                arrived(loan);
                if (isForGood(loan)) {
                    handedOver.add(loan);
                } else if (!reconciled) {
                    deserted.add(loan.destination());
                }
            }
        }
        asked = null;
        inquiring = false;
        reconciled = true;
        settleHandedOver();
        regulate();
    }

    private void giveBack(PeerFrame.Verdict verdict) {
        Map<Loan, Integer> deliveries = new LinkedHashMap<>();
        for (int i = 0; i < verdict.returned().length; i++) {
            Loan loan = account.loan(verdict.returned()[i]);
            if (loan != null) {
                deliveries.put(loan, (int) verdict.deliveries()[i]);
                ended(loan);
            }
        }
        if (!deliveries.isEmpty()) {
            account.giveBack(List.copyOf(deliveries.keySet()), loan -> deliveries.getOrDefault(loan, 0));
        }
    }

    private static long[] numbers(Collection<Loan> loans) {
        return loans.stream().mapToLong(Loan::number).toArray();
    }
}
