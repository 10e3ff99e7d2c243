package io.waybill.simulation.client;

import io.waybill.core.engine.Account;
import io.waybill.core.engine.Demand;
import io.waybill.core.engine.Loan;
import io.waybill.core.engine.Receipt;
import io.waybill.core.engine.Refusal;
import io.waybill.core.engine.Subscriber;
import io.waybill.core.engine.Subscription;
import io.waybill.core.message.Message;
import io.waybill.core.record.Arrival;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Objects;

/** Both ends of a bridge, between two queues of one broker. What is on the wire is lost with its connection. */
public final class Ferry extends SimulatedClient {

    private static final String LENDER = "to-the-far-side";
    private static final String BORROWER = "from-the-near-side";

    private record Offer(Loan loan, Message message) {}

    private final PipelineOracle books;
    private final ArrayDeque<Offer> wire = new ArrayDeque<>();
    private Subscriber subscriber;
    private PendingDeliveries inflow;
    private boolean waiting;

    public Ferry(ClientContext world, String name, PipelineOracle books) {
        super(world, name);
        this.books = books;
    }

    @Override
    void act() {
        try {
            if (waiting) {
                return;
            }
            if (subscriber == null) {
                reconcile();
            } else if (!wire.isEmpty()) {
                Offer offer = wire.removeFirst();
                socket.client.relay(
                        offer.message().sentTo(PipelineOracle.FERRIED),
                        new Arrival(
                                "near", 0, false, null, BORROWER, offer.loan().number()));
                offer.loan().arrived();
            } else if (!inflow.items.isEmpty()) {
                lend();
            } else {
                settle();
            }
        } catch (Refusal full) {
            breakConnection();
        }
    }

    /** A loan without a receipt never got there. Now and then the far side first gives up what it still holds. */
    private void reconcile() throws Refusal {
        List<Receipt> held =
                borrower().receipts().stream().filter(Receipt::isHeld).toList();
        if (world.mishap(3) && !held.isEmpty() && held.stream().noneMatch(Receipt::isOut)) {
            books.count(PipelineOracle.Reached.LOAN_RECALLED);
            borrower().surrender(held);
            whenSafe(() -> {});
            return;
        }
        List<Loan> astray = lender().loans().stream()
                .filter(loan -> borrower().receipt(loan.number()) == null)
                .toList();
        astray.forEach(loan -> books.count(PipelineOracle.Reached.LOAN_NEVER_ARRIVED));
        lender().giveBack(astray, loan -> 0);
        inflow = new PendingDeliveries(socket);
        Demand demand = new Demand(
                LENDER, "far", List.of(), List.of(), chance.oneIn(2) ? null : (message, redeliveries) -> true, null);
        subscriber = socket.client.subscribe(
                new Subscription(
                        name, PipelineOracle.TO_LEND, null, null, chance.among(1, 20), 0, false, false, false, demand),
                inflow);
    }

    private void lend() {
        List<PendingDeliveries.Item> items = List.copyOf(inflow.items);
        inflow.items.clear();
        List<Loan> loans = subscriber.lend(
                items.stream().map(PendingDeliveries.Item::delivery).toList());
        whenSafe(() -> {
            for (int i = 0; i < loans.size(); i++) {
                wire.addLast(new Offer(loans.get(i), items.get(i).message()));
            }
        });
    }

    private void settle() {
        List<Receipt> done = borrower().receipts().stream()
                .filter(receipt -> !receipt.isHeld())
                .toList();
        if (!done.isEmpty()) {
            lender().settle(done.stream()
                    .map(receipt -> lender().loan(receipt.number()))
                    .filter(Objects::nonNull)
                    .toList());
            whenSafe(() -> borrower().forget(done));
        }
    }

    private void whenSafe(Runnable next) {
        SimulatedConnection askedOn = socket;
        waiting = true;
        askedOn.client.answerWhenLogged(refusal -> askedOn.write(() -> {
            waiting = false;
            next.run();
        }));
    }

    private Account lender() {
        return world.broker.engine().account(LENDER);
    }

    private Account borrower() {
        return world.broker.engine().account(BORROWER);
    }

    @Override
    void disconnected() {
        subscriber = null;
        waiting = false;
        wire.clear();
    }

    @Override
    public boolean isDone() {
        return !waiting && world.broker.engine().accounts().isEmpty();
    }
}
