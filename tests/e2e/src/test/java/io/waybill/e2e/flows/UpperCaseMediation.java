package io.waybill.e2e.flows;

import io.waybill.MediatedMessage;
import io.waybill.Mediation;
import java.util.Locale;

/** A Java mediation, which the tests pack into a jar for the broker's lib folder. */
public final class UpperCaseMediation implements Mediation {
    @Override
    public String name() {
        return "shout";
    }

    @Override
    public void mediate(MediatedMessage message) {
        switch (message.text()) {
            case "drop" -> message.discard();
            case "away" -> message.reroute("shouted.away");
            case "fail" -> {
                message.sendCopy("shouted.copies");
                throw new IllegalArgumentException("hoarse");
            }
            default -> {
                message.sendCopy("shouted.copies");
                message.setText(message.text().toUpperCase(Locale.ROOT));
                message.headers().put("loud", true);
            }
        }
    }
}
