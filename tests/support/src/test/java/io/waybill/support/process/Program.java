package io.waybill.support.process;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A command with its folder, environment and input. Every process of a test starts here. */
public final class Program {

    private final ProcessBuilder builder;
    private byte[] input;

    private Program(String... words) {
        builder = new ProcessBuilder(words);
    }

    public static Program of(String... words) {
        return new Program(words);
    }

    /** The launcher under test. */
    public static Path launcher() {
        return Path.of(System.getProperty("waybill.launcher"));
    }

    public static Program waybill(String... words) {
        return waybill(launcher(), words);
    }

    /** The command line, without the JVM options of whoever runs the tests. */
    public static Program waybill(Path launcher, String... words) {
        Program program = of(launcher.toString()).with(words);
        List.of("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS")
                .forEach(program.builder.environment()::remove);
        return program;
    }

    /** A tool of the JDK that runs the tests. */
    public static Program jdkTool(String name, String... words) {
        return of(Path.of(System.getProperty("java.home"), "bin", name).toString())
                .with(words);
    }

    public Program with(String... words) {
        builder.command().addAll(List.of(words));
        return this;
    }

    /** Starts it through a command that ends by executing its arguments, such as {@code env}. */
    public Program under(List<String> wrapper) {
        builder.command().addAll(0, wrapper);
        return this;
    }

    public Program in(Path folder) {
        builder.directory(folder.toFile());
        return this;
    }

    public Program env(String name, String value) {
        return env(Map.of(name, value));
    }

    public Program env(Map<String, String> variables) {
        builder.environment().putAll(variables);
        return this;
    }

    public Program emptyEnvironment() {
        builder.environment().clear();
        return this;
    }

    /** Without this, its input stays open and empty. */
    public Program input(byte[] bytes) {
        input = bytes;
        return this;
    }

    public Program errorsToOutput() {
        builder.redirectErrorStream(true);
        return this;
    }

    public ChildProcess start() throws IOException {
        return new ChildProcess(builder, input);
    }

    /** Returns once it has ended, with whatever status. */
    public ChildProcess run() throws IOException {
        try (ChildProcess process = start()) {
            process.exitStatus();
            return process;
        }
    }

    /** Returns its output, once it has ended well. */
    public String output() throws IOException {
        return run().exitsWith(0).out();
    }
}
