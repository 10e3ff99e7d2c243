package io.waybill.config.xml;

import io.waybill.config.ConfigException;
import io.waybill.config.settings.SettingText;
import io.waybill.config.tree.ConfigNode;
import io.waybill.config.tree.Mapping;
import io.waybill.config.tree.Sequence;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The plugins that log clients in. {@link AuthorizationPlugin} has their rights. */
final class SecurityPlugins {

    private static final String SIMPLE = "simpleAuthenticationPlugin";
    private static final String BY_PASSWORD = "jaasAuthenticationPlugin";
    private static final String BY_CERTIFICATE = "jaasCertificateAuthenticationPlugin";
    private static final String DUAL = "jaasDualAuthenticationPlugin";
    private static final Set<String> PLUGINS = Set.of(SIMPLE, BY_PASSWORD, BY_CERTIFICATE, DUAL);

    private static final String LOGIN_CONFIG_PROPERTY = "java.security.auth.login.config";

    /** The one domain in the login.config that comes with ActiveMQ, which reads the two files beside it. */
    private static final String STOCK_DOMAIN = "activemq";

    private SecurityPlugins() {}

    static void translate(Element broker, Mapping yaml) throws ConfigException {
        List<Element> plugins = broker.children("plugins").stream()
                .flatMap(list -> list.children().stream())
                .filter(plugin -> PLUGINS.contains(plugin.name()))
                .toList();
        for (int i = 0; i < plugins.size(); i++) {
            Element plugin = plugins.get(i);
            if (i < plugins.size() - 1) {
                plugin.notNeeded("only the last authentication plugin decides, in ActiveMQ too");
            } else if (plugin.name().equals(SIMPLE)) {
                listUsers(plugin, yaml.mapping("security", plugin.place()));
            } else {
                useJaas(plugin, yaml.mapping("security", plugin.place()));
            }
        }
        AuthorizationPlugin.translate(broker, yaml);
        for (String attribute : List.of("populateJMSXUserID", "useAuthenticatedPrincipalForJMSXUserID")) {
            if (!plugins.isEmpty() || !broker.isTrue(attribute, false)) {
                broker.notNeeded(attribute, "on a broker with users, JMSXUserID is always the user who logged in");
            } else {
                broker.unsupported(attribute, "JMSXUserID is set only if the broker has users");
            }
        }
    }

    private static void listUsers(Element plugin, Mapping security) throws ConfigException {
        plugin.applied("security.users");
        for (Element user : plugin.at("users/authenticationUser")) {
            Optional<ConfigNode> password = user.secret("password");
            if (password.isEmpty()) {
                user.notNeeded("a user without a password cannot log in, in ActiveMQ either");
                continue;
            }
            user.applied("security.users");
            Mapping entry = security.list("users").addMapping(user.place());
            entry.put("name", user.require("username"));
            entry.put("password", password.get());
            putGroups(entry, "groups", user.take("groups"));
        }
        if (plugin.isTrue("anonymousAccessAllowed", false)) {
            Mapping anonymous = security.mapping("anonymous", plugin.place());
            anonymous.put("name", plugin.take("anonymousUser"));
            putGroups(anonymous, "groups", plugin.take("anonymousGroup"));
        } else {
            plugin.notNeeded("anonymousUser", "anonymous access is not allowed");
            plugin.notNeeded("anonymousGroup", "anonymous access is not allowed");
        }
    }

    private static void useJaas(Element plugin, Mapping security) {
        plugin.notNeeded("discoverLoginConfig", "login.config is looked for beside this file");
        Path folder = plugin.place().folder();
        String named = System.getProperty(LOGIN_CONFIG_PROPERTY);
        Path loginConfig = named == null
                ? folder.resolve("login.config")
                : Path.of(named.replaceFirst("^=?(file:)?", "")).toAbsolutePath();
        String domain = plugin.take("configuration").map(SettingText::value).orElse("activemq-domain");
        if (named == null
                && plugin.name().equals(BY_PASSWORD)
                && domain.equals(STOCK_DOMAIN)
                && Files.notExists(loginConfig)
                && Files.exists(folder.resolve("users.properties"))) {
            plugin.applied("security.users-file");
            security.put("users-file", folder.resolve("users.properties").toString());
            security.put("groups-file", folder.resolve("groups.properties").toString());
            return;
        }
        plugin.applied("security.jaas");
        Mapping jaas = security.mapping("jaas", plugin.place());
        jaas.put("config", loginConfig.toString());
        jaas.put(plugin.name().equals(BY_CERTIFICATE) ? "certificate-domain" : "domain", domain);
        if (plugin.name().equals(DUAL)) {
            jaas.put(
                    "certificate-domain",
                    plugin.take("sslConfiguration").map(SettingText::value).orElse("activemq-ssl-domain"));
        }
    }

    /** ActiveMQ passes over an empty name between commas. */
    static void putGroups(Mapping into, String key, Optional<SettingText> names) {
        names.ifPresent(list -> {
            Sequence groups = into.list(key);
            list.split().stream().filter(name -> !name.value().isEmpty()).forEach(groups::add);
        });
    }
}
