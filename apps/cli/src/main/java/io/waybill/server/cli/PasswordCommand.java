package io.waybill.server.cli;

import io.waybill.security.settings.PasswordHash;
import io.waybill.server.cli.text.Passwords;
import java.io.Console;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;

/** {@code waybill password}. The password is never an argument, which others on the machine could see. */
@Command(
        name = "password",
        description = "Print the hash of a password, for a user's password-hash in waybill.yaml.",
        footer = "It asks for the password, or reads it from standard input.")
final class PasswordCommand implements Callable<Integer> {

    @Override
    public Integer call() {
        try {
            Optional<Console> terminal = Passwords.terminal();
            String password = terminal.isEmpty() ? Passwords.read(System.in) : askTwice(terminal.get());
            System.out.println(PasswordHash.of(password).text());
            return ExitCode.OK;
        } catch (IOException e) {
            Main.printError(String.valueOf(e.getMessage()));
            return ExitCode.USAGE;
        }
    }

    private static String askTwice(Console terminal) throws IOException {
        String password = Passwords.ask(terminal, "Password");
        if (!password.equals(Passwords.ask(terminal, "Once more"))) {
            throw new IOException("the two passwords differ");
        }
        return password;
    }
}
