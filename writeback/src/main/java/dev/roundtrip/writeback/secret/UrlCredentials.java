package dev.roundtrip.writeback.secret;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the secret part of a URL or a connection string. The host stays readable. */
final class UrlCredentials {
    private static final Pattern PASSWORD =
            Pattern.compile("://[^\\s/:\"]*+:(?![0-9]{1,5}[/?#,])([^\\s\"]{1,512}?)@(?![^\\s/@\"]*+@)");

    /** Go's MySQL driver writes {@code user:password@tcp(host)}, and Oracle's {@code thin:user/password@host}. */
    private static final Pattern DRIVER_PASSWORD = Pattern.compile(
            "(?<![\\w.-])[\\w.-]++:([^\\s\"]{1,128}?)@(?:tcp|unix)\\(|:thin:\\w++/([^\\s\"@]{1,128}+)@");

    private static final Pattern USER = Pattern.compile("://([^\\s/:@\"]++)(?::[^\\s/@\"]*+)?@([\\w.-]*+)");
    private static final Pattern PARAMETER = Pattern.compile(
            "(?i)(?:^|[?&;]|\\\\u0026)"
                    + "(?:(?:x-amz-|x-goog-|x-oss-|oauth_|sharedaccess)?signature|sig|hmac|(key|code|sas|ticket))=([^\\s&;\"'\\\\#]++)");

    /** Anyone who knows the path of such a URL can post to the channel. */
    private static final Pattern CHAT_WEBHOOK =
            Pattern.compile("(?:hooks\\.slack(?:-gov)?\\.com/(?:services|workflows|triggers)"
                    + "|discord(?:app)?\\.com/api(?:/v\\d++)?/webhooks|\\.office(?:365)?\\.com/webhook(?:b2)?"
                    + "|hooks\\.zapier\\.com/hooks/catch|\\.tines\\.com/webhook|events\\.pagerduty\\.com/integration"
                    + "|/open-apis/bot/v2/hook|hc-ping\\.com)/([\\w/@%.~+=-]++)");

    private static final Pattern OTHER_WEBHOOK = Pattern.compile("/(?:web)?hooks?/([\\w/-]++)");

    private UrlCredentials() {}

    static void findIn(SecretSpans spans) {
        String text = spans.text();
        if (text.indexOf('@') >= 0) {
            PASSWORD.matcher(text).results().forEach(url -> spans.add(url.start(1), url.end(1)));
            findUsers(spans, false);
        }
        if (text.contains("@tcp(") || text.contains("@unix(") || text.contains(":thin:")) {
            for (Matcher url = DRIVER_PASSWORD.matcher(text); url.find(); ) {
                int password = url.start(1) >= 0 ? 1 : 2;
                spans.add(url.start(password), url.end(password));
            }
        }
        if (text.indexOf('=') >= 0) {
            PARAMETER
                    .matcher(text)
                    .results()
                    .filter(parameter -> parameter.start(1) < 0 || RandomText.hasGeneratedWord(parameter.group(2)))
                    .forEach(parameter -> spans.add(parameter.start(2), parameter.end(2)));
        }
        if (text.indexOf('/') >= 0) {
            CHAT_WEBHOOK.matcher(text).results().forEach(url -> spans.add(url.start(1), url.end(1)));
            OTHER_WEBHOOK
                    .matcher(text)
                    .results()
                    .filter(url -> RandomText.hasGeneratedWord(url.group(1)))
                    .forEach(url -> spans.add(url.start(1), url.end(1)));
        }
    }

    /** Marks tokens in a URL's user name. In a {@code dsn} over HTTP, a user with no password is always a key. */
    static void findUsers(SecretSpans spans, boolean dsn) {
        String text = spans.text();
        for (Matcher url = USER.matcher(text); url.find(); ) {
            boolean alone = text.charAt(url.end(1)) == '@';
            boolean key =
                    alone && ((dsn && text.startsWith("http")) || url.group(2).contains("sentry"));
            if (key || RandomText.hasGeneratedWord(url.group(1))) {
                spans.add(url.start(1), url.end(1));
            }
        }
    }
}
