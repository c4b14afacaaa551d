package scan

import (
	"context"

	"kafseek/proxy/access/mask"
	"kafseek/proxy/broker"
	"kafseek/proxy/decode"
	"kafseek/shared/record"
	"kafseek/shared/wire"
)

// topic is what the lanes of one topic share.
type topic struct {
	name       string
	id         broker.TopicID
	idText     string
	partitions int32
	decoder    *decode.Topic
	screen     *decode.Screen // nil when the search has no pre-check
	mask       *mask.Mask     // nil when nothing is hidden
}

func (s *Scanner) newTopic(t broker.Topic, formats wire.Formats) (*topic, error) {
	decoder, err := s.decoders.Topic(t.Name, formats.KeyFormat, formats.ValueFormat)
	return &topic{name: t.Name, id: t.ID, idText: t.ID.String(), partitions: t.Partitions, decoder: decoder, mask: s.masks.On(t.Name)}, err
}

func (s *Search) newTopic(t broker.Topic) *topic {
	shared, _ := s.scanner.newTopic(t, s.formats) // Prepare has checked the formats
	if s.sieve != nil && shared.mask == nil {
		shared.screen = shared.decoder.Screen(s.sieve.Literals())
	}
	return shared
}

// plain reports whether a record is matched by its stored bytes, which are all that the pre-check sees.
func (t *topic) plain(key, value []byte) bool {
	return t.decoder.Plain(decode.Key, key) && t.decoder.Plain(decode.Value, value)
}

// screened reports whether the pre-check may rule out a record that is not plain.
func (t *topic) screened(ctx context.Context, key, value []byte) bool {
	return (t.decoder.Plain(decode.Key, key) || t.screen.RawSuffices(ctx, decode.Key, key)) &&
		(t.decoder.Plain(decode.Value, value) || t.screen.RawSuffices(ctx, decode.Value, value))
}

// explain adds to a field that is not decoded why each decoder passed it over.
func (t *topic) explain(ctx context.Context, f *record.Field, side decode.Side, stored []byte) {
	if f != nil && t.mask == nil && (f.Format == record.Binary || f.Error != "") {
		f.Refusals = t.decoder.Explain(ctx, side, stored)
	}
}
