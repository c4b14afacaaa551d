package kafka_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/twmb/franz-go/pkg/kgo"

	"kafseek/shared/wire"
)

func TestCommandAndSocketGiveTheSameHits(t *testing.T) {
	t.Parallel()
	topic := single.topic(t, 1)
	single.produce(t, topic, kgo.StringRecord("parcel-1"), kgo.StringRecord("crate"), kgo.StringRecord("parcel-2"))

	printed := single.search(t, topic, "parcel")
	assert.Equal(t, []string{"parcel-2", "parcel-1"}, printed.values())
	sent := single.serve(t).dial(t).search(t, wire.Search{Topics: []string{topic}, Query: "parcel"})
	assert.Equal(t, printed.hits, sent.hits)
	assert.Equal(t, printed.summary.Partitions, sent.summary.Partitions)
}
