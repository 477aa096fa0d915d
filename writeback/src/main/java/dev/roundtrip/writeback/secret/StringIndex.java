package dev.roundtrip.writeback.secret;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds any of many strings in a text, in a time that depends on the text and not on how many strings there are. Any
 * thread may search while another adds.
 */
public final class StringIndex<V> {
    public interface Finder<V> {
        void found(int from, int to, V value);
    }

    /** Strings are indexed by their first characters. The few shorter ones are searched for one by one. */
    private static final int HEAD = 4;

    private static final int FILTER_BITS_EACH = 32;

    private final Map<String, V> indexed = new ConcurrentHashMap<>();
    private final Map<String, V> shortOnes = new ConcurrentHashMap<>();
    private final Map<Long, int[]> lengthsByHead = new ConcurrentHashMap<>();

    /** A Bloom filter of the heads, and of each head together with its string's length and tail. */
    private volatile long[] filter = new long[4];

    public boolean isEmpty() {
        return indexed.isEmpty() && shortOnes.isEmpty();
    }

    /** If the string is already in the index, it keeps its first value. */
    public synchronized void add(String string, V value) {
        if (string.length() < HEAD) {
            if (!string.isEmpty()) {
                shortOnes.putIfAbsent(string, value);
            }
        } else if (indexed.putIfAbsent(string, value) == null) {
            lengthsByHead.compute(pack(string, 0), (_, known) -> with(known == null ? new int[0] : known, string));
            long[] bits = filter;
            if ((long) indexed.size() * FILTER_BITS_EACH > bits.length * 64L) {
                long[] larger = new long[bits.length * 4];
                indexed.keySet().forEach(each -> enter(larger, each));
                bits = larger;
            }
            enter(bits, string);
            filter = bits;
        }
    }

    /** Reports every occurrence, overlapping ones too. */
    public void findIn(String text, Finder<V> finder) {
        shortOnes.forEach((string, value) -> {
            for (int at = text.indexOf(string); at >= 0; at = text.indexOf(string, at + 1)) {
                finder.found(at, at + string.length(), value);
            }
        });
        long[] bits = filter;
        for (int at = indexed.isEmpty() ? text.length() : 0; at + HEAD <= text.length(); at++) {
            long head = pack(text, at);
            int[] lengths = has(bits, head) ? lengthsByHead.get(head) : null;
            for (int i = 0; lengths != null && i < lengths.length && lengths[i] <= text.length() - at; i++) {
                int end = at + lengths[i];
                V value = has(bits, signature(text, at, end)) ? indexed.get(text.substring(at, end)) : null;
                if (value != null) {
                    finder.found(at, end, value);
                }
            }
        }
    }

    private static int[] with(int[] lengths, String string) {
        if (Arrays.binarySearch(lengths, string.length()) >= 0) {
            return lengths;
        }
        int[] more = Arrays.copyOf(lengths, lengths.length + 1);
        more[lengths.length] = string.length();
        Arrays.sort(more);
        return more;
    }

    private static void enter(long[] bits, String string) {
        for (long key : new long[] {pack(string, 0), signature(string, 0, string.length())}) {
            int bit = bit(bits, key);
            bits[bit >>> 6] |= 1L << bit;
        }
    }

    private static boolean has(long[] bits, long key) {
        int bit = bit(bits, key);
        return (bits[bit >>> 6] & (1L << bit)) != 0;
    }

    private static int bit(long[] bits, long key) {
        return (int) (((key ^ (key >>> 29)) * 0x9E3779B97F4A7C15L) >>> 33) & (bits.length * 64 - 1);
    }

    private static long signature(String text, int from, int to) {
        return (pack(text, from) * 8191 + to - from) * 131_071 + pack(text, to - HEAD);
    }

    private static long pack(String text, int at) {
        return (long) text.charAt(at) << 48
                | (long) text.charAt(at + 1) << 32
                | (long) text.charAt(at + 2) << 16
                | text.charAt(at + 3);
    }
}
