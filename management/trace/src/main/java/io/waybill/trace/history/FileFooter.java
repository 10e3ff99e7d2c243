package io.waybill.trace.history;

import io.waybill.store.disk.DiskFile;
import io.waybill.store.format.BinaryReader;
import io.waybill.store.format.BinaryWriter;
import io.waybill.store.format.Frames;
import io.waybill.trace.api.SearchResult;
import io.waybill.trace.fact.Fact;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The end of a finished file: its index, its summary and its trailer. All of it can be rebuilt from what precedes it.
 */
final class FileFooter {

    private static final int ENTRIES_PER_PAGE = 512;
    private static final int WRITE_BYTES = 48 << 10;

    private FileFooter() {}

    /** Appends it, durably. {@code open} is what {@link IndexBuilder} says of the file. */
    static HistoryFile write(DiskFile file, HistoryFile open) throws IOException {
        HistoryIndex.InMemory index = (HistoryIndex.InMemory) open.index();
        long[] entries = Arrays.copyOf(index.entries(), index.count());
        Arrays.sort(entries);
        int salt = HistoryFormat.salt(open.first());
        long[] firstEntries = new long[(entries.length + ENTRIES_PER_PAGE - 1) / ENTRIES_PER_PAGE];
        long[] pageOffsets = new long[firstEntries.length];
        BinaryWriter out = new BinaryWriter();
        long written = open.bytes();
        for (int page = 0; page < firstEntries.length; page++) {
            int from = page * ENTRIES_PER_PAGE;
            firstEntries[page] = entries[from];
            pageOffsets[page] = written + out.size();
            int frame = out.beginFrame(HistoryFormat.INDEX_PAGE);
            out.numbers(Arrays.copyOfRange(entries, from, Math.min(entries.length, from + ENTRIES_PER_PAGE)));
            out.endFrame(frame, salt);
            if (out.size() >= WRITE_BYTES) {
                written = drain(out, file, written);
            }
        }
        long summaryOffset = written + out.size();
        writeSummary(out, open, firstEntries, pageOffsets);
        written = drain(out, file, written);
        // A trailer must not reach the disk before what it vouches for.
        file.sync();
        int frame = out.beginFrame(HistoryFormat.TRAILER);
        out.fixed(summaryOffset);
        out.endFrame(frame, salt);
        drain(out, file, written);
        return read(file, open.first(), open.sinceMs());
    }

    /** Throws {@link IllegalArgumentException} if the file has no intact footer. */
    static HistoryFile read(DiskFile file, long first, long sinceMs) throws IOException {
        long bytes = file.size();
        HistoryFrameReader frames = new HistoryFrameReader(file, first, bytes);
        long summaryOffset = frames.frameAt(bytes - HistoryFormat.TRAILER_BYTES, HistoryFormat.TRAILER)
                .fixed();
        BinaryReader in = frames.frameAt(summaryOffset, HistoryFormat.SUMMARY);
        in.numbers();
        in.numbers();
        return new HistoryFile(
                first,
                in.number(),
                sinceMs,
                in.number(),
                in.number(),
                gaps(in),
                bytes,
                new HistoryIndex.OnDisk(summaryOffset));
    }

    /** Seals a file that a crash or damage left without a footer, after cutting it behind its last intact block. */
    static HistoryFile rebuild(DiskFile file, long first, long sinceMs) throws IOException {
        HistoryFrameReader frames = new HistoryFrameReader(file, first, file.size());
        IndexBuilder indexBuilder = new IndexBuilder(first, sinceMs);
        HistoryFile intact = indexBuilder.describe(HistoryFormat.HEADER_BYTES);
        try {
            for (long offset = HistoryFormat.HEADER_BYTES; ; ) {
                BinaryReader frame = frames.frameAt(offset);
                Object name = NameFormat.read(frame);
                if (name != null) {
                    indexBuilder.addName(name, offset);
                } else if (frame.type() == HistoryFormat.BLOCK) {
                    BlockReader.Block block = BlockReader.read(frame, frames);
                    block.facts().forEach(indexBuilder::addFact);
                    indexBuilder.endBlock(offset, block.untilSequence());
                    intact = indexBuilder.describe(offset + Frames.size(frame));
                }
                offset += Frames.size(frame);
            }
        } catch (IllegalArgumentException endOfIntactFrames) {
            file.truncate(intact.bytes());
            return write(file, intact);
        }
    }

    private static void writeSummary(BinaryWriter out, HistoryFile file, long[] firstEntries, long[] pageOffsets) {
        int frame = out.beginFrame(HistoryFormat.SUMMARY);
        out.numbers(firstEntries);
        out.numbers(pageOffsets);
        out.number(file.until());
        out.number(file.earliestMs());
        out.number(file.latestMs());
        out.number(file.gaps().size());
        for (SearchResult.Gap gap : file.gaps()) {
            out.number(gap.from().toEpochMilli());
            out.number(gap.to().toEpochMilli());
        }
        out.endFrame(frame, HistoryFormat.salt(file.first()));
    }

    private static List<SearchResult.Gap> gaps(BinaryReader in) {
        List<SearchResult.Gap> gaps = new ArrayList<>();
        for (int left = in.count(); left > 0; left--) {
            gaps.add(SearchResult.Gap.between(in.number(), in.number(), Fact.Gap.CAUSE));
        }
        return List.copyOf(gaps);
    }

    private static long drain(BinaryWriter out, DiskFile file, long position) throws IOException {
        out.writeTo(file, position);
        long end = position + out.size();
        out.cutTo(0);
        return end;
    }
}
