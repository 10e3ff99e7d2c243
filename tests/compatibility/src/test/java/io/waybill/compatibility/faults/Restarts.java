package io.waybill.compatibility.faults;

import io.waybill.compatibility.fixture.Broker;
import io.waybill.compatibility.load.FaultRun.BrokerFault;
import io.waybill.compatibility.load.Target;
import io.waybill.compatibility.load.Workload;

/** The two ways in which a broker that is no cluster's goes away and comes back. */
final class Restarts {

    private Restarts() {}

    static BrokerFault kill(String kind, Workload workload, Target target) {
        return new BrokerFault(kind, () -> {
            workload.expectFault(kind, target);
            target.serving().call().killAndRestart();
        });
    }

    static BrokerFault clean(String kind, Workload workload, Target target) {
        return new BrokerFault(kind, () -> {
            workload.expectFault(kind, target);
            Broker broker = target.serving().call();
            broker.stop();
            broker.start();
        });
    }
}
