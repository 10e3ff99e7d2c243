package io.waybill.config.settings;

import io.waybill.config.ConfigException;
import io.waybill.config.NetworkConnector.Address;
import io.waybill.config.NetworkConnector.Peer;
import io.waybill.config.NodeAddress;
import io.waybill.config.Protocol;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A network connector's URI, in ActiveMQ's form. {@code static:(a,b)} is a bridge to each address, and {@code
 * masterslave:(a,b)} one bridge to whichever answers, as is {@code failover:(a,b)} inside a static list.
 */
public final class NetworkUri {
    private static final String FIRST_DELAY = "initialReconnectDelay";
    private static final String MAX_DELAY = "maxReconnectDelay";
    private static final String INACTIVITY = "wireFormat.maxInactivityDuration";
    private static final String VERIFY = "verifyHostName";
    private static final String SOCKET_VERIFY = "socket.verifyHostName";

    public static final List<String> OPTIONS = List.of(FIRST_DELAY, MAX_DELAY, INACTIVITY, VERIFY, SOCKET_VERIFY);

    private static final int DEFAULT_FIRST_DELAY_MS = 100;
    private static final int DEFAULT_MAX_DELAY_MS = 3000;
    private static final int DEFAULT_INACTIVITY_MS = 30_000;

    private static final int MAX_NESTING = 4;

    private static final Set<String> LISTS = Set.of("static", "masterslave", "failover");
    private static final Set<String> PLAIN = Set.of("tcp", "nio", "auto", "auto+nio");
    private static final Set<String> SECURE = Set.of("ssl", "nio+ssl", "auto+ssl", "auto+nio+ssl");

    private static final Pattern SCHEME = Pattern.compile("([A-Za-z][\\w+]*):(?://)?(.*)");
    private static final Pattern BRACKETED = Pattern.compile("\\((.*)\\)(?:\\?([^()]*))?");
    private static final Pattern ADDRESS =
            Pattern.compile("(?:\\[([\\w:.%]+)]|([\\w.-]+))(?::(\\d{1,5}))?/?(?:\\?([^()]*))?");

    private final SettingText text;
    private final List<Peer> peers = new ArrayList<>();
    private final List<String> unknownOptions = new ArrayList<>();
    private final List<String> unknownSchemes = new ArrayList<>();

    private NetworkUri(SettingText text) {
        this.text = text;
    }

    public static NetworkUri parse(SettingText text) throws ConfigException {
        var uri = new NetworkUri(text);
        uri.peers.addAll(uri.peers(text.value().replaceAll("\\s", ""), Map.of(), 0));
        return uri;
    }

    public List<Peer> peers() {
        return peers;
    }

    /** Such as {@code multicast}. What stands behind one is left out of {@link #peers}. */
    public List<String> unknownSchemes() {
        return unknownSchemes;
    }

    /** Their names only, since a value may be a password. */
    public List<String> unknownOptions() {
        return unknownOptions;
    }

    public SettingText withoutUnknownOptions() {
        String uri = text.value().replaceAll("\\s", "");
        for (String option : unknownOptions) {
            uri = uri.replaceAll("(?<=[?&])" + Pattern.quote(option) + "(=[^&,()]*)?(&|(?=[,)]|$))", "");
        }
        return text.with(uri.replaceAll("[?&]+(?=[,)]|$)", ""));
    }

    private List<Peer> peers(String uri, Map<String, SettingText> inherited, int depth) throws ConfigException {
        Matcher parts = SCHEME.matcher(uri);
        if (!parts.matches() || depth > MAX_NESTING) {
            throw malformed();
        }
        String scheme = parts.group(1).toLowerCase(Locale.ROOT);
        if (PLAIN.contains(scheme) || SECURE.contains(scheme)) {
            return List.of(single(parts.group(2), SECURE.contains(scheme), inherited));
        }
        if (!LISTS.contains(scheme)) {
            unknownSchemes.add(scheme);
            return List.of();
        }
        Matcher bracketed = BRACKETED.matcher(parts.group(2));
        boolean inBrackets = bracketed.matches();
        Map<String, SettingText> options = inBrackets ? options(bracketed.group(2), inherited) : inherited;
        List<Peer> listed = new ArrayList<>();
        for (String item : items(inBrackets ? bracketed.group(1) : parts.group(2))) {
            listed.addAll(peers(item, options, depth + 1));
        }
        if (scheme.equals("static") || listed.isEmpty()) {
            return listed;
        }
        List<Address> addresses =
                listed.stream().flatMap(peer -> peer.addresses().stream()).toList();
        return List.of(
                new Peer(addresses, listed.get(0).firstDelayMs(), listed.get(0).maxDelayMs()));
    }

    /** Splits at the commas that are not in brackets. */
    private static List<String> items(String list) {
        List<String> items = new ArrayList<>();
        int open = 0;
        int start = 0;
        for (int i = 0; i < list.length(); i++) {
            char c = list.charAt(i);
            open += c == '(' ? 1 : c == ')' ? -1 : 0;
            if (c == ',' && open == 0) {
                items.add(list.substring(start, i));
                start = i + 1;
            }
        }
        items.add(list.substring(start));
        return items;
    }

    private Peer single(String rest, boolean tls, Map<String, SettingText> inherited) throws ConfigException {
        Matcher parts = ADDRESS.matcher(rest);
        if (!parts.matches()) {
            throw malformed();
        }
        int port = parts.group(3) == null ? Protocol.OPENWIRE.defaultPort() : Integer.parseInt(parts.group(3));
        if (port == 0 || port > NodeAddress.MAX_PORT) {
            throw text.place().error(text.setting() + " has the port " + port + "; it must be from 1 to 65535");
        }
        Map<String, SettingText> options = options(parts.group(4), inherited);
        SettingText verify = options.getOrDefault(SOCKET_VERIFY, options.getOrDefault(VERIFY, text.with("true")));
        var address = new Address(
                parts.group(1) != null ? parts.group(1) : parts.group(2),
                port,
                tls,
                verify.asBoolean(),
                number(options, INACTIVITY, 0, DEFAULT_INACTIVITY_MS));
        int firstDelayMs = number(options, FIRST_DELAY, 1, DEFAULT_FIRST_DELAY_MS);
        int maxDelayMs = number(options, MAX_DELAY, 1, Math.max(firstDelayMs, DEFAULT_MAX_DELAY_MS));
        return new Peer(List.of(address), Math.min(firstDelayMs, maxDelayMs), maxDelayMs);
    }

    private static int number(Map<String, SettingText> options, String name, int least, int otherwise)
            throws ConfigException {
        SettingText value = options.get(name);
        return value == null ? otherwise : value.asNumberFrom(least);
    }

    /** A list's options hold for all that is in it. */
    private Map<String, SettingText> options(@Nullable String query, Map<String, SettingText> inherited) {
        Map<String, SettingText> options = new HashMap<>(inherited);
        for (SettingText option : text.options(query)) {
            String name = option.setting().replaceFirst("^(nested|discovered)\\.", "");
            if (OPTIONS.contains(name)) {
                options.put(name, new SettingText(text.place(), name, option.value()));
            } else if (!unknownOptions.contains(option.setting())) {
                unknownOptions.add(option.setting());
            }
        }
        return options;
    }

    /** It does not quote the URI, which may hold a password. */
    private ConfigException malformed() {
        return text.place()
                .error(text.setting() + " must be a list such as static:(tcp://HOST:PORT,ssl://HOST:PORT) or"
                        + " masterslave:(tcp://HOST:PORT,tcp://HOST:PORT)");
    }
}
