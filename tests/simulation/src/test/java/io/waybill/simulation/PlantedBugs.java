package io.waybill.simulation;

import io.waybill.core.message.Message;
import io.waybill.core.message.MessageId;
import io.waybill.core.policy.Budgets;
import io.waybill.core.policy.DestinationPolicy;
import io.waybill.core.policy.DispatchPolicy;
import io.waybill.core.policy.FailurePolicy;
import io.waybill.core.policy.Ordering;
import io.waybill.core.port.CommitLog;
import io.waybill.core.port.SegmentStore;
import io.waybill.core.record.Change;
import io.waybill.core.record.LogRecord;
import io.waybill.openwire.codec.PeerFrame;
import io.waybill.simulation.client.ColourSelectors;
import io.waybill.simulation.process.ForwardingStore;
import io.waybill.simulation.process.PlantedBug;
import io.waybill.store.disk.Disk;
import io.waybill.store.disk.DiskFile;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;

/** Bugs that a broker could have, each made by wrapping one of the real broker's ports. */
final class PlantedBugs {

    private PlantedBugs() {}

    static PlantedBug confirmsBeforeTheSync() {
        return new PlantedBug() {
            private CommitLog log;

            @Override
            public CommitLog log(CommitLog real) {
                log = real;
                return (batch, committed) -> {
                    committed.run();
                    real.append(batch, () -> {});
                };
            }

            /** Reads still wait for the log, so that nothing gives the bug away before a crash. */
            @Override
            public SegmentStore store(SegmentStore real) {
                CommitLog ofThisProcess = log;
                return new ForwardingStore(real) {
                    @Override
                    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
                        ofThisProcess.append(List.of(), () -> real.read(sequences, done));
                    }
                };
            }
        };
    }

    /** Calls of this method on the disk or on its files do nothing. */
    static PlantedBug diskIgnores(String method) {
        return new PlantedBug() {
            @Override
            public Disk disk(Disk real) {
                return ignoring(Disk.class, real, method);
            }
        };
    }

    /** The engine decides rightly, and the log keeps something else. */
    static PlantedBug logs(UnaryOperator<Change> instead) {
        return new PlantedBug() {
            @Override
            public CommitLog log(CommitLog real) {
                return (batch, committed) -> real.append(
                        batch.stream()
                                .map(each -> new LogRecord(
                                        each.sequence(),
                                        each.timeMs(),
                                        each.actor(),
                                        each.reason(),
                                        instead.apply(each.change())))
                                .toList(),
                        committed);
            }
        };
    }

    static PlantedBug neverCheckpoints() {
        return new PlantedBug() {
            @Override
            public SegmentStore store(SegmentStore real) {
                return new ForwardingStore(real) {
                    @Override
                    public boolean wantsCheckpoint(long entries, long diskBytes) {
                        return false;
                    }
                };
            }
        };
    }

    static PlantedBug forgetsARead() {
        return new PlantedBug() {
            @Override
            public SegmentStore store(SegmentStore real) {
                return new ForwardingStore(real) {
                    @Override
                    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
                        real.read(sequences, records -> {});
                    }
                };
            }
        };
    }

    static PlantedBug doesLongWorkAtOnce() {
        return new PlantedBug() {
            @Override
            public Budgets budgets(Budgets configured) {
                return new Budgets(
                        configured.groups(),
                        configured.entryBytes(),
                        configured.deliveryBytes(),
                        configured.selectorBytes(),
                        Integer.MAX_VALUE);
            }
        };
    }

    /** One record that it cannot read fails all that were asked for with it. */
    static PlantedBug spreadsDamage() {
        return new PlantedBug() {
            @Override
            public SegmentStore store(SegmentStore real) {
                return new ForwardingStore(real) {
                    @Override
                    public void read(long[] sequences, Consumer<Map<Long, LogRecord>> done) {
                        real.read(
                                sequences,
                                records -> done.accept(
                                        real.damagedRecords().isEmpty()
                                                        || Arrays.stream(sequences)
                                                                .allMatch(records::containsKey)
                                                ? records
                                                : Map.of()));
                    }
                };
            }
        };
    }

    static PlantedBug ignoresGroups() {
        return new PlantedBug() {
            @Override
            public Message message(Message sent) {
                return with(sent, sent.id(), null, sent.type());
            }
        };
    }

    static PlantedBug selectsOnTheWrongValue() {
        return new PlantedBug() {
            @Override
            public Message message(Message sent) {
                return with(sent, sent.id(), sent.group(), ColourSelectors.ALL.get(0));
            }
        };
    }

    /** Every send looks new to the engine, and the same as before to applications. */
    static PlantedBug missesResends() {
        return new PlantedBug() {
            private long sends;

            @Override
            public Message message(Message sent) {
                return with(sent, new MessageId("anyone", ++sends, sent.id().toString()), sent.group(), sent.type());
            }
        };
    }

    /** The engine goes by the defaults for order, at-most-once and retention, and by a short ack-timeout. */
    static PlantedBug misreadsPolicies() {
        return new PlantedBug() {
            @Override
            public DestinationPolicy policy(DestinationPolicy configured) {
                FailurePolicy failures = configured.failures();
                return new DestinationPolicy(
                        configured.limits(),
                        new DispatchPolicy(
                                Ordering.STICKY, configured.dispatch().rebalance(), false),
                        new FailurePolicy(
                                failures.retry(),
                                failures.ackTimeoutMs() == DestinationPolicy.UNLIMITED
                                        ? DestinationPolicy.UNLIMITED
                                        : 1,
                                false,
                                failures.deadLetters()),
                        configured.route(),
                        null,
                        configured.stallAfterMs(),
                        configured.removeIdleAfterMs());
            }
        };
    }

    static PlantedBug takesConsumedTransfersBack() {
        return misreads(PeerFrame.Verdict.class, verdict -> {
            long[] returned = concat(verdict.returned(), verdict.done());
            return new PeerFrame.Verdict(new long[0], returned, Arrays.copyOf(verdict.deliveries(), returned.length));
        });
    }

    static PlantedBug settlesReturnedTransfers() {
        return misreads(
                PeerFrame.Verdict.class,
                verdict -> new PeerFrame.Verdict(concat(verdict.done(), verdict.returned()), new long[0], new long[0]));
    }

    /** The message gives up its place in its group while the peer still holds it. */
    static PlantedBug settlesStoredTransfers() {
        return misreads(
                PeerFrame.Progress.class,
                progress -> new PeerFrame.Progress(progress.stored(), concat(progress.done(), progress.stored())));
    }

    private static <F extends PeerFrame> PlantedBug misreads(Class<F> type, UnaryOperator<F> instead) {
        return new PlantedBug() {
            @Override
            public PeerFrame frame(PeerFrame sent) {
                return type.isInstance(sent) ? instead.apply(type.cast(sent)) : sent;
            }
        };
    }

    private static long[] concat(long[] first, long[] second) {
        return LongStream.concat(Arrays.stream(first), Arrays.stream(second))
                .distinct()
                .toArray();
    }

    private static Message with(Message sent, MessageId id, String group, String type) {
        return new Message(
                id,
                sent.destination(),
                sent.persistent(),
                sent.priority(),
                sent.timestampMs(),
                sent.expiresAtMs(),
                group,
                sent.groupSequence(),
                sent.correlationId(),
                sent.replyTo(),
                type,
                sent.userId(),
                sent.properties(),
                sent.extras(),
                sent.body());
    }

    private static <T> T ignoring(Class<T> type, T real, String ignored) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            try {
                Object result = method.getName().equals(ignored) ? null : method.invoke(real, args);
                return result instanceof DiskFile file ? ignoring(DiskFile.class, file, ignored) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }
}
