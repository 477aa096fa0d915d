package dev.roundtrip.controller.promote;

import dev.roundtrip.git.Digests;
import dev.roundtrip.git.Tree;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.stream.Stream;

/**
 * A tree with some files replaced in memory. Only those files and their folders get new ids, so render caches stay
 * valid.
 */
final class EditedTree implements Tree {
    private final Tree base;
    private final SortedMap<String, byte[]> edits;
    private final Set<String> filesRead = new ConcurrentSkipListSet<>();

    EditedTree(Tree base, Map<String, byte[]> edits) {
        this.base = base;
        this.edits = new TreeMap<>(edits);
    }

    EditedTree with(String path, byte[] content) {
        EditedTree next = new EditedTree(base, edits);
        next.edits.put(path, content);
        return next;
    }

    Map<String, byte[]> edits() {
        return new TreeMap<>(edits);
    }

    /** The files that have been read through this instance, sorted. */
    List<String> filesRead() {
        return List.copyOf(filesRead);
    }

    @Override
    public Optional<Entry> find(String path) throws IOException {
        return base.find(path).map(this::withEditedId);
    }

    @Override
    public List<Entry> list(Entry folder) throws IOException {
        return base.list(folder).stream().map(this::withEditedId).toList();
    }

    @Override
    public byte[] read(Entry file) throws IOException {
        if (file.type() == Type.FILE) {
            filesRead.add(file.path());
        }
        byte[] edited = edits.get(file.path());
        return edited == null ? base.read(file) : edited;
    }

    private Entry withEditedId(Entry entry) {
        List<String> below = edits.entrySet().stream()
                .filter(edit -> entry.path().isEmpty() || (edit.getKey() + "/").startsWith(entry.path() + "/"))
                .flatMap(edit -> Stream.of(entry.id(), edit.getKey(), Digests.of(edit.getValue())))
                .toList();
        return below.isEmpty() ? entry : new Entry(entry.path(), entry.type(), Digests.of(below));
    }
}
