package io.waybill.server.cli;

import picocli.AutoComplete;
import picocli.CommandLine.Command;

/** {@code waybill completion}. */
@Command(
        name = "completion",
        description = "Print a completion script for bash and zsh.",
        footer = "To use it: source <(waybill completion)")
final class CompletionCommand implements Runnable {

    @Override
    public void run() {
        System.out.print(AutoComplete.bash("waybill", Main.commandLine("")));
    }
}
