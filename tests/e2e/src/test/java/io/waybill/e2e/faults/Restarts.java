package io.waybill.e2e.faults;

import io.waybill.support.broker.BrokerFixture;
import io.waybill.support.load.FaultRun.BrokerFault;
import io.waybill.support.load.LoadTarget;
import io.waybill.support.load.Workload;

/** The two ways in which a broker that is no cluster's goes away and comes back. */
final class Restarts {

    private Restarts() {}

    static BrokerFault kill(String kind, Workload workload, LoadTarget target) {
        return new BrokerFault(kind, () -> {
            workload.expectFault(kind, target);
            target.serving().call().killAndRestart();
        });
    }

    static BrokerFault clean(String kind, Workload workload, LoadTarget target) {
        return new BrokerFault(kind, () -> {
            workload.expectFault(kind, target);
            BrokerFixture broker = target.serving().call();
            broker.stop();
            broker.start();
        });
    }
}
