package browser_test

import (
	"crypto/rand"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/test/kafkatest"
)

// topicWith makes a topic of one partition that holds the records.
func topicWith(t *testing.T, records ...*kgo.Record) string {
	t.Helper()
	topic := kafkatest.Topic(t, kafka.Addrs(), 1, map[string]string{"retention.ms": "-1"})
	produce(t, topic, records...)
	return topic
}

// produce writes small, uncompressed batches, so that a slow scan is slow evenly.
func produce(t *testing.T, topic string, records ...*kgo.Record) {
	t.Helper()
	kafkatest.Produce(t, kafkatest.Client(t, kafka.Addrs(), kgo.DefaultProduceTopic(topic),
		kgo.ProducerBatchCompression(kgo.NoCompression()), kgo.ProducerBatchMaxBytes(32<<10)), records...)
}

// parcels are n records, keyed parcel-0 and up, each with about padding bytes of noise.
func parcels(n, padding int) []*kgo.Record {
	records := make([]*kgo.Record, n)
	for i := range records {
		noise := make([]byte, padding/2)
		_, _ = rand.Read(noise)
		records[i] = kgo.KeyStringRecord(fmt.Sprint("parcel-", i),
			fmt.Sprintf(`{"depot":%q,"weight":%d,"noise":"%x"}`, []string{"Leeds", "Porto", "Turku", "Graz"}[i%4], i, noise))
	}
	return records
}

// searchLink is the route of a search. Each parameter is written "name=value".
func searchLink(topic string, params ...string) string {
	link := "#/search?topics=" + topic
	for _, param := range params {
		name, text, _ := strings.Cut(param, "=")
		link += "&" + name + "=" + url.QueryEscape(text)
	}
	return link
}
