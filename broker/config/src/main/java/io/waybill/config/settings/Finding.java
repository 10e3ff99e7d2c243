package io.waybill.config.settings;

import java.util.List;

/**
 * The verdict on one setting.
 *
 * @param subject the setting as its file names it, never with its value
 * @param note the reason, or for an applied setting what it became; may be empty
 */
public record Finding(SourceLine place, SettingVerdict verdict, String subject, String note) {

    public boolean is(SettingVerdict... verdicts) {
        return List.of(verdicts).contains(verdict);
    }

    /** As one line for a log. */
    public String sentence() {
        String judged = verdict == SettingVerdict.WARNING ? subject : subject + " is " + verdict.label();
        return place + ": " + judged + (note.isEmpty() ? "" : ": " + note);
    }
}
