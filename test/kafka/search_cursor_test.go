package kafka_test

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

// unevenTopic holds 2,400 records in small batches, most of them in the first of
// three partitions. It returns the values that hold "parcel", oldest first.
func unevenTopic(t *testing.T) (topic string, parcels []string) {
	t.Helper()
	topic = single.topic(t, 3)
	start := time.Now().Add(-10 * time.Minute)
	records := make([]*kgo.Record, 2400)
	for i := range records {
		value := fmt.Sprintf("crate-%04d %s", i, strings.Repeat(".", i%200))
		if i%3 == 0 {
			value = "parcel in " + value
			parcels = append(parcels, value)
		}
		records[i] = &kgo.Record{Partition: []int32{0, 0, 1, 0, 2, 0, 1}[i%7], Timestamp: start.Add(time.Duration(i) * time.Millisecond), Value: []byte(value)}
	}
	flushTogether(t, single.client(t, kgo.DefaultProduceTopic(topic), kgo.ManualFlushing(),
		kgo.ProducerBatchMaxBytes(4<<10), kgo.ProducerBatchCompression(kgo.NoCompression())), records...)
	return topic, parcels
}

func TestPagingNeitherRepeatsNorLosesAHit(t *testing.T) {
	inParallel(t)
	topic, parcels := unevenTopic(t)
	inBothOrders(t, func(t *testing.T, order string) {
		with := func(caps string) []string { return strings.Fields(topic + " parcel --order " + order + " " + caps) }
		unpaged := single.search(t, with("--limit 1000")...)
		assertAllRead(t, unpaged, asRead(order, parcels...)...)

		for caps, stop := range map[string]wire.Stop{
			"--limit 97":                                 wire.StopLimit,
			"--limit 1000 --scan-cap 311":                wire.StopScanCap,
			"--limit 1000 --byte-cap 48KiB":              wire.StopByteCap,
			"--limit 70 --scan-cap 230 --byte-cap 40KiB": "",
		} {
			pages := single.followCursor(t, with(caps)...)
			require.Greater(t, len(pages), 3, caps)
			all := joinPages(pages...)
			assert.True(t, all.summary.Complete, caps)
			assert.EqualValues(t, len(parcels), all.summary.EarlierHits+all.summary.Hits, caps)
			if stop == wire.StopLimit {
				assert.Equal(t, unpaged.places(), all.places(), caps)
			} else { // at other caps the partitions stop at slightly different times
				assert.ElementsMatch(t, unpaged.places(), all.places(), caps)
			}
			for _, page := range pages[:len(pages)-1] {
				assert.False(t, page.summary.Complete, caps)
				assert.True(t, stop == "" || stop == page.summary.Stop, "%s stopped at %s", caps, page.summary.Stop)
				assert.LessOrEqual(t, page.summary.Hits, page.summary.Caps.Limit, caps)
				assert.LessOrEqual(t, page.summary.Scanned, page.summary.Caps.ScanCap, caps)
				assert.LessOrEqual(t, page.summary.FetchedBytes, page.summary.Caps.ByteCap+4<<10, "%s: a broker sends one batch whole", caps)
			}
		}
	})
}

func TestSocketPagesAddUpToTheWholeSearch(t *testing.T) {
	inParallel(t)
	topic, _ := unevenTopic(t)
	s := single.serve(t).dial(t)
	inBothOrders(t, func(t *testing.T, order string) {
		unpaged := single.search(t, topic, "--order", order, "--limit", "5000")
		require.Greater(t, len(unpaged.hits), 4*s.hello.PageHits)
		paged := s.search(t, wire.Search{Topics: []string{topic}, Order: wire.Order(order), Caps: wire.Caps{Limit: 5000}})
		assert.Equal(t, unpaged.places(), paged.places())
		assert.Equal(t, unpaged.summary.Scanned, paged.summary.Scanned)
		assert.True(t, paged.summary.Complete)
	})
}

func TestACursorGoesOnAfterTheTimeCap(t *testing.T) {
	inParallel(t)
	topic, parcels := unevenTopic(t)
	inBothOrders(t, func(t *testing.T, order string) {
		t.Parallel()
		var fetches atomic.Int64
		stalling := single.relay(t, func() {
			if fetches.Add(1) > 1 {
				<-t.Context().Done()
			}
		})
		first := stalling.search(t, topic, "parcel", "--order", order, "--limit", "1000", "--timeout", "2s")
		require.Equal(t, wire.StopTimeout, first.summary.Stop)
		assert.False(t, first.summary.Complete)
		all := joinPages(first, single.search(t, topic, "parcel", "--order", order, "--limit", "1000", "--cursor", first.summary.Cursor))
		assert.ElementsMatch(t, parcels, all.values())
		assert.True(t, all.summary.Complete)
	})
}

func TestScannedStopsExactlyAtTheScanCap(t *testing.T) {
	inParallel(t)
	topic, _ := unevenTopic(t)
	inBothOrders(t, func(t *testing.T, order string) {
		for _, scanCap := range []int64{1, 2, 3, 50, 1000, 2399} {
			r := single.search(t, topic, "absent", "--order", order, "--scan-cap", fmt.Sprint(scanCap))
			assert.Equal(t, scanCap, r.summary.Scanned)
			assert.Equal(t, exitUnsure, r.status)
		}
	})
	asked := wire.Search{Topics: []string{topic}, Query: "absent", Caps: wire.Caps{ScanCap: 2000}}
	lowered := single.serve(t, "--max-scan", "500").dial(t).search(t, asked).summary
	assert.EqualValues(t, 500, lowered.Scanned)
	assert.Equal(t, []wire.Stop{wire.StopScanCap}, lowered.Lowered)
}

func TestACursorLeavesOutWhatWasWrittenSince(t *testing.T) {
	inParallel(t)
	inBothOrders(t, func(t *testing.T, order string) {
		topic := single.topic(t, 1)
		single.produce(t, topic, numberedRecords("parcel-%d", 3)...)
		first := single.search(t, topic, "--order", order, "--limit", "1")
		single.produce(t, topic, kgo.StringRecord("parcel-later"))
		rest := single.search(t, topic, "--order", order, "--cursor", first.summary.Cursor)
		assertAllRead(t, rest, asRead(order, "parcel-0", "parcel-1", "parcel-2")[1:]...)
	})
}

func TestRecordsDeletedBetweenPagesAreNamed(t *testing.T) {
	inParallel(t)
	for order, want := range map[string]struct {
		rest []string
		gap  wire.Span
	}{
		"oldest": {[]string{"0@6", "0@7", "0@8", "0@9"}, wire.Span{From: 2, To: 6}},
		"newest": {[]string{"0@7", "0@6"}, wire.Span{From: 0, To: 6}},
	} {
		topic := single.topic(t, 1)
		single.produce(t, topic, numberedRecords("parcel-%d", 10)...)
		page := single.search(t, topic, "--order", order, "--limit", "2")
		single.deleteRecordsBefore(t, topic, 0, 6)

		var rest []string
		for page.summary.Cursor != "" && len(rest) < 10 {
			page = single.search(t, topic, "--order", order, "--limit", "2", "--cursor", page.summary.Cursor)
			rest = append(rest, page.places()...)
			require.False(t, page.summary.Complete, order)
			require.True(t, len(page.hits) > 0 || page.summary.Cursor == "", "%s: a page that does not advance", order)
		}
		assert.Equal(t, want.rest, rest)
		gaps := page.summary.Partitions[0].Gaps
		require.Len(t, gaps, 1, order)
		assert.Equal(t, want.gap, gaps[0].Span)
		assert.Contains(t, gaps[0].Reason, "deleted")
	}
}

func TestACursorNeverReadsATopicThatWasMadeAgain(t *testing.T) {
	inParallel(t)
	inBothOrders(t, func(t *testing.T, order string) {
		topic := single.topic(t, 1)
		single.produce(t, topic, numberedRecords("parcel-%d", 10)...)
		cursor := single.search(t, topic, "--order", order, "--limit", "2").summary.Cursor
		single.makeAgain(t, topic, 1)
		single.produce(t, topic, numberedRecords("stranger-%d", 10)...)

		r := single.search(t, topic, "--order", order, "--cursor", cursor)
		assert.Empty(t, r.hits)
		assert.Equal(t, exitUnsure, r.status)
		assert.Contains(t, r.summary.Partitions[0].Error, "made again")
		assert.Empty(t, r.summary.Cursor)
	})
}
